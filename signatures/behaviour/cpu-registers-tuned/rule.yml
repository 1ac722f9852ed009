title: Tunes the processor's registers as miners do
description: >
    Opened the model-specific registers for writing, by which miners turn off prefetching.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1496.001]
falsepositives:
    - An overclocking or power tool.
logsource: {product: linux, category: file_event}
detection:
    register:
        TargetFilename: ['/dev/cpu/*/msr', /sys/module/msr/parameters/allow_writes]
    condition: register
---
title: Tunes the processor's registers as miners do
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: wrmsr
        Args|re: '0x'
    module:
        Program: modprobe
        Args|re: 'msr allow_writes=on'
    condition: tool or module
