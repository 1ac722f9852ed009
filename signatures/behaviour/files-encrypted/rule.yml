title: Replaces many files with encrypted ones
description: >
    Read at least five documents, wrote as many files that look like random data, and deleted or renamed the
    originals.
author: Vivarium
level: high
tags: [attack.impact, attack.t1486]
falsepositives:
    - A tool that encrypts a folder at its owner's request.
correlation:
    type: temporal
    rules: [many_read, many_scrambled, many_gone]
    timespan: 1h
---
title: Replaces many files with encrypted ones
name: many_read
correlation:
    type: value_count
    rules: [read]
    timespan: 1h
    condition: {gte: 5, field: TargetFilename}
---
title: Replaces many files with encrypted ones
name: many_scrambled
correlation:
    type: value_count
    rules: [scrambled]
    timespan: 1h
    condition: {gte: 5, field: TargetFilename}
---
title: Replaces many files with encrypted ones
name: many_gone
correlation:
    type: value_count
    rules: [gone]
    timespan: 1h
    condition: {gte: 5, field: TargetFilename}
---
title: Replaces many files with encrypted ones
name: read
logsource: {product: linux, category: file_access}
detection:
    document:
        Action: read
        TargetFilename|re:
            - '(?i)\.(txt|docx?|xlsx?|pptx?|od[tsp]|rtf|pdf|csv|jpe?g|png|sql|db|md|mp[34]|vmdk)$'
            - '^/(home/[^/]+|root|srv|var/www|mnt|media|data)/[^.]'
    noise:
        TargetFilename|contains: [/.git/, /.cache/, /node_modules/, '-packages/', /usr/, /var/lib/dpkg/, /var/lib/apt/,
            /var/cache/]
    condition: document and not noise
---
title: Replaces many files with encrypted ones
name: scrambled
logsource: {product: linux, category: file_event}
detection:
    random:
        Random: true
    noise:
        TargetFilename|contains: [/.git/, /.cache/, /node_modules/, '-packages/', /usr/, /var/lib/dpkg/, /var/lib/apt/,
            /var/cache/]
    eraser:
        Program: shred
    condition: random and not (noise or eraser)
---
title: Replaces many files with encrypted ones
name: gone
logsource: {product: linux, category: file_delete}
detection:
    document:
        TargetFilename|re:
            - '(?i)\.(txt|docx?|xlsx?|pptx?|od[tsp]|rtf|pdf|csv|jpe?g|png|sql|db|md|mp[34]|vmdk)$'
            - '^/(home/[^/]+|root|srv|var/www|mnt|media|data)/[^.]'
    noise:
        TargetFilename|contains: [/.git/, /.cache/, /node_modules/, '-packages/', /usr/, /var/lib/dpkg/, /var/lib/apt/,
            /var/cache/]
    condition: document and not noise
---
title: Replaces many files with encrypted ones
name: gone
logsource: {product: linux, category: file_rename}
detection:
    document:
        SourceFilename|re:
            - '(?i)\.(txt|docx?|xlsx?|pptx?|od[tsp]|rtf|pdf|csv|jpe?g|png|sql|db|md|mp[34]|vmdk)$'
            - '^/(home/[^/]+|root|srv|var/www|mnt|media|data)/[^.]'
        Random: true
    noise:
        TargetFilename|contains: [/.git/, /.cache/, /node_modules/, '-packages/', /usr/, /var/lib/dpkg/, /var/lib/apt/,
            /var/cache/]
    condition: document and not noise
