title: Erases traces of connections
description: >
    Deleted the list of known SSH hosts, or flushed the tables of neighbours or tracked connections.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1070.007]
falsepositives:
    - A script that resets a test network.
logsource: {product: linux, category: file_delete}
detection:
    hosts:
        TargetFilename: '*/.ssh/known_hosts'
    ssh:
        Program: [ssh, ssh-keygen]
    condition: hosts and not ssh
---
title: Erases traces of connections
logsource: {product: linux, category: process_creation}
detection:
    neighbours:
        Program: ip
        Args|re: 'neigh\w* flush'
    arp:
        Program: arp
        Args|re: '(^| )-d '
    tracked:
        Program: conntrack
        Args|re: '(^| )(-F|-D|--flush)'
    emptied:
        Program: [truncate, shred]
        Args|re: known_hosts
    condition: neighbours or arp or tracked or emptied
