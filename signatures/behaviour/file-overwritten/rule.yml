title: Overwrites a file with filler
description: >
    Had dd write zeros or random bytes over a file that already existed.
author: Vivarium
level: low
tags: [attack.impact, attack.t1485]
falsepositives:
    - A benchmark that uses its test file again.
correlation:
    type: temporal_ordered
    rules: [filler, overwritten]
    group-by: [ProcessId]
    timespan: 1h
---
title: Overwrites a file with filler
name: filler
logsource: {product: linux, category: process_creation}
detection:
    dd:
        Program: dd
        Args|re: 'if=/dev/(zero|u?random)'
    condition: dd
---
title: Overwrites a file with filler
name: overwritten
logsource: {product: linux, category: file_event}
detection:
    existing:
        Program: dd
        Action: write
    device:
        TargetFilename: '/dev/*'
    condition: existing and not device
