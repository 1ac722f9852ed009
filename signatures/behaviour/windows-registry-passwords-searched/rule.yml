title: Looks for passwords in the registry
description: >
    Searched the registry for passwords, or read the one with which Windows logs on by itself.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1552.002]
falsepositives:
    - An audit, or a tool that sets up automatic logon.
logsource: {product: windows, category: process_creation}
detection:
    searched:
        Program: reg
        Args|re: '(?i)^query\s.*/f\s+"?(passw|pass\b|pwd|secret|credential)'
    condition: searched
---
title: Looks for passwords in the registry
logsource: {product: windows, category: registry_read}
detection:
    logon:
        TargetObject|endswith: ['\Winlogon\DefaultPassword', '\Winlogon\AltDefaultPassword']
    condition: logon
