title: Opens a way through Windows's firewall
description: >
    Added a rule that lets a program or a port through the firewall.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1686.003]
falsepositives:
    - The installer of a server, a game or a program for calls.
logsource: {product: windows, category: process_creation}
detection:
    netsh:
        Program: netsh
        Args|re: '(?i)firewall\s+add\s+(rule\s.*action\s*=\s*allow|allowedprogram|portopening)'
    condition: netsh
---
title: Opens a way through Windows's firewall
logsource: {product: windows, category: registry_set}
detection:
    listed:
        TargetObject|contains: ['\AuthorizedApplications\List\', '\GloballyOpenPorts\List\']
    rule:
        TargetObject|contains: '\FirewallRules\'
        Details|contains: 'Action=Allow'
    condition: listed or rule
---
title: Opens a way through Windows's firewall
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)New-NetFirewallRule\b.*\bAllow\b'
    decoded:
        DecodedCommand|re: '(?i)New-NetFirewallRule\b.*\bAllow\b'
    condition: shell and (typed or decoded)
