title: Packs many of the user's documents
description: >
    Read ten or more documents and made an archive in the same run.
author: Vivarium
level: low
tags: [attack.collection, attack.t1005, attack.t1560]
falsepositives:
    - Backups.
correlation:
    type: temporal
    rules: [documents, archive]
    timespan: 1h
---
title: Packs many of the user's documents
name: documents
correlation:
    type: value_count
    rules: [document]
    timespan: 1h
    condition: {gte: 10, field: TargetFilename}
---
title: Packs many of the user's documents
name: document
logsource: {product: linux, category: file_access}
detection:
    document:
        Action: read
        TargetOrigin: guest
        TargetFilename|re:
            - '(?i)^/(home|root|media|mnt|srv)/.*\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf)$'
            - '^/home/[^/]+/(Documents|Desktop|Pictures)/.*\.(csv|txt|md|jpe?g|png)$'
    condition: document
---
title: Packs many of the user's documents
name: archive
logsource: {product: linux, category: file_event}
detection:
    named:
        TargetFilename|re: '\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|zst|7z|rar)$'
    typed:
        TargetType: [zip, tar, gzip]
    condition: named or typed
---
title: Packs many of the user's documents
name: archive
logsource: {product: linux, category: process_creation}
detection:
    tar:
        Program: tar
        Args|re: '^-?[a-zA-Z]*c[a-zA-Z]*( |$)'
    zip:
        Program: zip
    condition: tar or zip
