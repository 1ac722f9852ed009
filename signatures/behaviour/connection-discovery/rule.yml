title: Lists the network connections
description: >
    Asked which ports are open and which connections exist.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1049]
falsepositives:
    - Monitoring, and installers that look for a free port.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [ss, netstat, sockstat, conntrack, iftop, nethogs]
    open_files:
        Program: lsof
        Args|re: '^(-[nP]+ ?)*$|(^| )-[a-zA-Z]*[iU]'
    users:
        Program: fuser
        Args|contains: [tcp, udp]
    routes:
        Program: netstat
        Args|re: '^-[ne]*[ri][ne]*$'
    sessions:
        Program: [who, w]
        Args|re: '^(-a|--all|--ips)?$'
    condition: ((tool or open_files or users) and not routes) or sessions
---
title: Lists the network connections
logsource: {product: linux, category: file_access}
detection:
    table:
        TargetFilename|re: '^/proc/(\d+/)?net/((tcp|udp|raw)6?|nf_conntrack)$'
    condition: table
