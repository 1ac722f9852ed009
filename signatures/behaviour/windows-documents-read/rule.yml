title: Reads many of the user's documents
description: >
    Opened 15 or more documents or pictures in the user's own folders.
author: Vivarium
level: low
tags: [attack.collection, attack.t1005]
falsepositives:
    - A backup, a search or a viewer of pictures.
correlation:
    type: value_count
    rules: [document_read]
    timespan: 1h
    condition: {gte: 15, field: TargetFilename}
---
title: Reads many of the user's documents
name: document_read
logsource: {product: windows, category: file_access}
detection:
    own:
        TargetFilename|re: '(?i)^C:\\Users\\[^\\]+\\(Documents|Desktop|Pictures|OneDrive)\\'
        Action: read
    document:
        TargetFilename|re: '(?i)\.(docx?|xlsx?|pptx?|od[tsp]|pdf|rtf|txt|csv|jpe?g|png)$'
    condition: own and document
