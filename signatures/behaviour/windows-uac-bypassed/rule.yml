title: Prepares a way round account control
description: >
    Planted a command where one of Windows's self-elevating programs looks for it, so that it runs as administrator with
    no prompt.
author: Vivarium
level: high
tags: [attack.privilege-escalation, attack.t1548.002]
falsepositives:
    - A test of security products.
logsource: {product: windows, category: registry_set}
detection:
    handler:
        TargetObject|re:
            - '(?i)^HKCU\\Software\\Classes\\(ms-settings|mscfile|Folder|exefile)\\shell\\(open|runas)\\command\\'
            - '(?i)^HKCU\\Software\\Classes\\ms-settings\\CurVer\\'
    variable:
        TargetObject: ['HKCU\Environment\windir', 'HKCU\Environment\SystemRoot']
    condition: handler or variable
---
title: Prepares a way round account control
logsource: {product: windows, category: file_event}
detection:
    lookalike:
        TargetFilename|startswith: 'C:\Windows \System32'
    condition: lookalike
