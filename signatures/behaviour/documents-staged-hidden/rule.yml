title: Gathers the user's documents in a hidden place
description: >
    Read ten or more documents, and put documents or an archive in shared memory or under a hidden name in a temporary
    folder.
author: Vivarium
level: medium
tags: [attack.collection, attack.t1005, attack.t1074.001]
falsepositives:
    - A backup that works in a hidden temporary folder.
correlation:
    type: temporal
    rules: [documents, hidden]
    timespan: 1h
---
title: Gathers the user's documents in a hidden place
name: documents
correlation:
    type: value_count
    rules: [document]
    timespan: 1h
    condition: {gte: 10, field: TargetFilename}
---
title: Gathers the user's documents in a hidden place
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
title: Gathers the user's documents in a hidden place
name: hidden
logsource: {product: linux, category: file_event}
detection:
    place:
        TargetFilename|re:
            - '^/(tmp|var/tmp)/\.[^/]+'
            - '^/dev/shm/.'
    named:
        TargetFilename|re:
            - '\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|zst|7z|rar)$'
            - '\.(pdf|docx?|xlsx?|od[ts])$'
    typed:
        TargetType: [zip, tar, gzip]
    condition: place and (named or typed)
