title: Lists the running processes
description: >
    Ran a program that lists processes, or listed /proc.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1057]
falsepositives:
    - Monitoring, and scripts that check whether a service runs.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [ps, pgrep, pidof, pstree, top, htop, atop]
    open_files:
        Program: lsof
        Args|re: '^$|(^| )-[pcu]'
    others:
        Program: [pidstat, pmap, pwdx, btop, glances]
    condition: tool or open_files or others
---
title: Lists the running processes
logsource: {product: linux, category: file_access}
detection:
    table:
        Action: list
        TargetFilename: [/proc, /proc/]
    systemd:
        Image|re: '^/usr/(lib/systemd/|bin/(systemctl|journalctl|loginctl|udevadm|systemd-))'
    condition: table and not systemd
