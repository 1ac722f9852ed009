title: Reserves huge pages
description: >
    Set the number of huge pages, which miners do for speed.
author: Vivarium
level: low
tags: [attack.impact, attack.t1496.001]
falsepositives:
    - A script that tunes a database or a hypervisor.
logsource: {product: linux, category: file_event}
detection:
    setting:
        TargetFilename: [/proc/sys/vm/nr_hugepages, '/sys/*/nr_hugepages']
    condition: setting
---
title: Reserves huge pages
logsource: {product: linux, category: process_creation}
detection:
    sysctl:
        Program: sysctl
        Args|re: 'nr_hugepages ?='
    condition: sysctl
