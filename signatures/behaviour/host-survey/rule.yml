title: Surveys the machine as an intruder does
description: >
    Asked who it is, what the system is, what runs and how the network looks, and also looked for ways to more rights.
author: Vivarium
level: medium
tags: [attack.discovery, attack.t1033, attack.t1082, attack.t1057]
falsepositives:
    - A security audit or a thorough support bundle.
correlation:
    type: temporal
    rules: [user, system, processes, network, rights]
    timespan: 1h
---
title: Surveys the machine as an intruder does
name: user
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [whoami, who, w, users, last, logname]
    full:
        Program: id
        Args|re: '^$'
    condition: tool or full
---
title: Surveys the machine as an intruder does
name: system
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [uname, hostname, hostnamectl, lscpu, lsb_release]
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: [/etc/os-release, /etc/issue, /proc/version, /proc/cpuinfo]
    condition: tool or files
---
title: Surveys the machine as an intruder does
name: processes
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [ps, pstree, top]
    condition: tool
---
title: Surveys the machine as an intruder does
name: network
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [ifconfig, ss, netstat, arp, route]
    ip:
        Program: ip
        Args|re:
            - '^(-\S+ )*(a|addr|address|l|link|r|ro|route|rule)( (s|sh|show|list|ls|get)\b.*)?$'
            - '^n(eigh)?\b'
    condition: tool or ip
---
title: Surveys the machine as an intruder does
name: rights
logsource: {product: linux, category: process_creation}
detection:
    accounts:
        Program: [cat, cut, awk, gawk, head, tail, sort, grep]
        Args|contains: [/etc/sudoers, /etc/shadow]
    database:
        Program: getent
        Args|re: '^group (sudo|wheel)'
    sudo:
        Program: sudo
        Args|re: '^(-n )?(-n?ll?n?|--list)( |$)'
    modes:
        Program: find
        Args|re:
            - '-perm [-/+]?(0?[2467]000|[ug]+[=+]s)\b'
            - '-perm [-/+]?(0*2|0?222|o[=+]w)\b'
            - '(^| )-writable\b'
    capabilities:
        Program: getcap
        Args|re: '(^| )-r '
    condition: accounts or database or sudo or modes or capabilities
