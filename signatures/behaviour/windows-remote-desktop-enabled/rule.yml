title: Turns on Remote Desktop
description: >
    Set Windows to accept logons to its desktop from other machines.
author: Vivarium
level: medium
tags: [attack.lateral-movement, attack.t1021.001]
falsepositives:
    - A script that provisions a server.
logsource: {product: windows, category: registry_set}
detection:
    accepted:
        TargetObject|endswith: '\fDenyTSConnections'
        Details: '0'
    condition: accepted
---
title: Turns on Remote Desktop
logsource: {product: windows, category: process_creation}
detection:
    wmic:
        Program: wmic
        Args|re: '(?i)SetAllowTSConnections\s+1'
    condition: wmic
---
title: Turns on Remote Desktop
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)Set-ItemProperty\b.*fDenyTSConnections\W+(Value\s+)?0\b'
    decoded:
        DecodedCommand|re: '(?i)Set-ItemProperty\b.*fDenyTSConnections\W+(Value\s+)?0\b'
    condition: shell and (typed or decoded)
