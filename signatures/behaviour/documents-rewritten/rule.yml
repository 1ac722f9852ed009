title: Rewrites many of the user's documents
description: >
    Opened at least eight documents or pictures that were already there for writing, whatever it left in them.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1565.001]
falsepositives:
    - A tool that converts or tags files where they lie.
correlation:
    type: value_count
    rules: [rewritten]
    timespan: 1h
    condition: {gte: 8, field: TargetFilename}
---
title: Rewrites many of the user's documents
name: rewritten
logsource: {category: file_event}
detection:
    document:
        Action: write
        Existed: true
        TargetFilename|re: '(?i)^(/home/|C:.Users.)[^/\\]+.(Documents|Desktop|Pictures)[/\\]'
    condition: document
