title: Creates a local account
description: >
    Asked for a new user on this machine, who can log on later.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1136.001]
falsepositives:
    - A script that provisions a machine, or an installer whose service has its own account.
logsource: {product: windows, category: process_creation}
detection:
    added:
        Program: [net, net1]
        Args|re: '(?i)^users?\s.*/add?\b'
    domain:
        Args|contains: '/dom'
    condition: added and not domain
---
title: Creates a local account
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: New-LocalUser
    decoded:
        DecodedCommand|contains: New-LocalUser
    condition: shell and (typed or decoded)
