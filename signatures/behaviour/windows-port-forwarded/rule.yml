title: Has Windows forward a port
description: >
    Set up a port proxy, which passes connections on to another address and outlasts a restart.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1090]
falsepositives:
    - A developer who exposes a container or a Linux subsystem.
logsource: {product: windows, category: process_creation}
detection:
    netsh:
        Program: netsh
        Args|re: '(?i)\bportproxy\s+(add|set)\b'
    condition: netsh
---
title: Has Windows forward a port
logsource: {product: windows, category: registry_set}
detection:
    stored:
        TargetObject|contains: '\Services\PortProxy\'
    condition: stored
