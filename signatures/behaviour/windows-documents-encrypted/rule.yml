title: Fills many documents with what looks encrypted
description: >
    Left ten or more files with the names of documents or pictures in the user's folders, whose content is of no known
    type and looks random.
author: Vivarium
level: high
tags: [attack.impact, attack.t1486]
falsepositives:
    - A tool that encrypts documents at their owner's request.
correlation:
    type: value_count
    rules: [scrambled]
    timespan: 1h
    condition: {gte: 10, field: TargetFilename}
---
title: Fills many documents with what looks encrypted
name: scrambled
logsource: {product: windows, category: file_event}
detection:
    own:
        TargetFilename|re: '(?i)^C:\\Users\\[^\\]+\\(Documents|Desktop|Pictures|OneDrive)\\'
        Random: true
    document:
        TargetFilename|re: '(?i)\.(docx?|xlsx?|pptx?|od[tsp]|pdf|rtf|txt|csv|jpe?g|png)(\.[^\\]+)?$'
    condition: own and document
