title: Asks many kinds of question about the machine
description: >
    Ran seven or more different programs that report on the system, its users, its processes, its disks or its
    network.
author: Vivarium
level: low
tags: [attack.discovery, attack.t1082]
falsepositives:
    - Inventories, support bundles and status pages.
correlation:
    type: temporal
    rules: [many, system]
    timespan: 1h
---
title: Asks many kinds of question about the machine
name: many
correlation:
    type: value_count
    rules: [tool]
    timespan: 1h
    condition: {gte: 7, field: Program}
---
title: Asks many kinds of question about the machine
name: tool
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [uname, hostname, hostnamectl, lscpu, lsb_release, uptime, free, dmidecode, whoami, id, who, w, last,
            lastlog, groups, getent, ps, top, pstree, ip, ifconfig, route, arp, ss, netstat, lsof, df, lsblk, lsmod,
            lspci, lsusb, env, printenv, locale, timedatectl]
    condition: tool
---
title: Asks many kinds of question about the machine
name: system
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [uname, hostname, hostnamectl, lscpu, lsb_release]
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: [/etc/os-release, /etc/issue, /proc/version, /proc/cpuinfo]
    condition: tool or files
