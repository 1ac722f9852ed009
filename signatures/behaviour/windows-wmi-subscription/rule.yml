title: Has WMI run a command on an event
description: >
    Created a WMI consumer that runs a command or a script, or bound one to an event. Both outlast a restart.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1546.003]
falsepositives:
    - A monitoring or management agent.
logsource: {product: windows, category: process_creation}
detection:
    created:
        Program: wmic
        Args|re: '(?i)((CommandLine|ActiveScript)EventConsumer|__FilterToConsumerBinding)\s+create\b'
    condition: created
---
title: Has WMI run a command on an event
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)(Set-Wmi|New-Cim)Instance\b.*(EventConsumer|__FilterToConsumerBinding)'
    decoded:
        DecodedCommand|re: '(?i)(Set-Wmi|New-Cim)Instance\b.*(EventConsumer|__FilterToConsumerBinding)'
    condition: shell and (typed or decoded)
