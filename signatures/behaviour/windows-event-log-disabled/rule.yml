title: Stops Windows from logging events
description: >
    Turned off the event log, one of its channels, auditing, or the logging of PowerShell.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1685.001]
falsepositives:
    - A script that quietens a noisy log, or that resets auditing before it sets its own.
logsource: {product: windows, category: registry_set}
detection:
    service:
        TargetObject|endswith: '\Services\EventLog\Start'
        Details: '4'
    switched_off:
        TargetObject|re:
            - '(?i)\\PowerShell\\\w+\\Enable(ScriptBlock|Module)Logging$'
            - '(?i)\\WINEVT\\Channels\\.+\\Enabled$'
            - '(?i)\\Autologger\\EventLog-\w+\\Start$'
        Details: '0'
    condition: service or switched_off
---
title: Stops Windows from logging events
logsource: {product: windows, category: process_creation}
detection:
    channel:
        Program: wevtutil
        Args|re: '(?i)^(sl|set-log)\s.*/e(nabled)?:false'
    auditing:
        Program: auditpol
        Args|contains: ['/clear', '/success:disable']
    stopped:
        Program: [net, net1, sc]
        Args|re: '(?i)^(stop\s+"?EventLog\b|config\s+"?EventLog\b.*disabled)'
    condition: channel or auditing or stopped
