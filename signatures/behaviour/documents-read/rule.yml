title: Reads many of the user's documents
description: >
    Opened ten or more documents or pictures that were there before it.
author: Vivarium
level: low
tags: [attack.collection, attack.t1005, attack.t1119]
falsepositives:
    - Backups, searches and indexers.
correlation:
    type: value_count
    rules: [document]
    timespan: 1h
    condition: {gte: 10, field: TargetFilename}
---
title: Reads many of the user's documents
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
