title: Adds an account to a powerful group
description: >
    Asked for an account to join the administrators, or those who may log on from afar.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1098.007]
falsepositives:
    - A script that provisions a machine.
logsource: {product: windows, category: process_creation}
detection:
    added:
        Program: [net, net1]
        Args|re: '(?i)^(local)?group\s+"?(admin|Remote (Desktop|Management)|(Domain|Enterprise) Admins).*/add?\b'
    condition: added
---
title: Adds an account to a powerful group
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)Add-LocalGroupMember\b.*(Administrators|Remote Desktop Users|S-1-5-32-544)'
    decoded:
        DecodedCommand|re: '(?i)Add-LocalGroupMember\b.*(Administrators|Remote Desktop Users|S-1-5-32-544)'
    condition: shell and (typed or decoded)
