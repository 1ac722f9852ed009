title: Encrypts many files where they lie
description: >
    Read at least five documents and left data that looks random in each, under the same name.
author: Vivarium
level: high
tags: [attack.impact, attack.t1486]
falsepositives:
    - A tool that encrypts a folder at its owner's request.
correlation:
    type: event_count
    rules: [rewritten]
    timespan: 1h
    condition: {gte: 5}
---
title: Encrypts many files where they lie
name: rewritten
correlation:
    type: temporal
    rules: [read, scrambled]
    group-by: [TargetFilename]
    timespan: 1h
---
title: Encrypts many files where they lie
name: read
logsource: {product: linux, category: file_access}
detection:
    document:
        Action: read
        TargetFilename|re:
            - '(?i)\.(txt|docx?|xlsx?|pptx?|od[tsp]|rtf|pdf|csv|sql|md)$'
            - '^/home/[^/]+/(Documents|Desktop|Pictures)/'
    noise:
        TargetFilename|contains: [/.git/, /.cache/, /node_modules/, '-packages/', /usr/, /var/lib/dpkg/, /var/lib/apt/,
            /var/cache/]
    condition: document and not noise
---
title: Encrypts many files where they lie
name: scrambled
logsource: {product: linux, category: file_event}
detection:
    random:
        Random: true
        Action: [write, rename]
    eraser:
        Program: shred
    condition: random and not eraser
