title: Turns off Windows's firewall
description: >
    Turned the firewall off, or asked for its service to be stopped.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1686.003]
falsepositives:
    - A script that prepares a test machine.
logsource: {product: windows, category: registry_set}
detection:
    switched_off:
        TargetObject|endswith: 'Profile\EnableFirewall'
        Details: '0'
    service:
        TargetObject|endswith: '\Services\MpsSvc\Start'
        Details: '4'
    condition: switched_off or service
---
title: Turns off Windows's firewall
logsource: {product: windows, category: process_creation}
detection:
    netsh:
        Program: netsh
        Args|re: '(?i)firewall\s+set\s+(\w+\s+state\s+off|opmode\s+(mode\s*=\s*)?disable)'
    stopped:
        Program: [net, net1, sc]
        Args|re: '(?i)^stop\s+"?MpsSvc\b'
    condition: netsh or stopped
---
title: Turns off Windows's firewall
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)Set-NetFirewallProfile\b.*-Enabled[\s:]+(\$?false|0)'
    decoded:
        DecodedCommand|re: '(?i)Set-NetFirewallProfile\b.*-Enabled[\s:]+(\$?false|0)'
    condition: shell and (typed or decoded)
