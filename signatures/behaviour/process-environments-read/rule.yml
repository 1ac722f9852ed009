title: Reads the environment of many processes
description: >
    Opened the environment of five or more processes, where tokens and passwords are often passed.
author: Vivarium
level: low
tags: [attack.credential-access, attack.t1552]
falsepositives:
    - A process viewer written as a script.
correlation:
    type: value_count
    rules: [environment]
    timespan: 1h
    condition: {gte: 5, field: TargetFilename}
---
title: Reads the environment of many processes
name: environment
logsource: {product: linux, category: file_access}
detection:
    environment:
        TargetFilename|re: '^/proc/\d+/environ$'
    viewer:
        Program: [ps, top, pgrep, pkill, htop, w]
    systemd:
        Image|re: '^/usr/(lib/systemd/|bin/(systemctl|journalctl|loginctl|udevadm|systemd-))'
    condition: environment and not (viewer or systemd)
