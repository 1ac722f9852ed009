title: Deletes many of the user's documents
description: >
    Deleted 15 or more documents or pictures in the user's own folders.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1485]
falsepositives:
    - A tool that removes duplicates, or a script that tidies up.
correlation:
    type: value_count
    rules: [document_deleted]
    timespan: 1h
    condition: {gte: 15, field: TargetFilename}
---
title: Deletes many of the user's documents
name: document_deleted
logsource: {product: windows, category: file_delete}
detection:
    own:
        TargetFilename|re: '(?i)^C:\\Users\\[^\\]+\\(Documents|Desktop|Pictures|OneDrive)\\'
    document:
        TargetFilename|re: '(?i)\.(docx?|xlsx?|pptx?|od[tsp]|pdf|rtf|txt|csv|jpe?g|png)$'
    condition: own and document
