title: Removes Windows's means of recovery
description: >
    Asked for shadow copies or backups to be deleted, or for recovery to be turned off.
author: Vivarium
level: high
tags: [attack.impact, attack.t1490]
falsepositives:
    - An administrator who frees disk space.
logsource: {product: windows, category: process_creation}
detection:
    removal:
        CommandLine|re:
            - '(?i)\bvssadmin\S*\s+(delete\s+shadows|resize\s+shadowstorage)'
            - '(?i)\bwmic\S*\s.*shadowcopy\s.*delete'
            - '(?i)\bwbadmin\S*\s+delete'
            - '(?i)\bbcdedit\S*\s.*(recoveryenabled\s+(no|off)|ignoreallfailures)'
            - '(?i)\breagentc\S*\s+[-/]disable'
    condition: removal
---
title: Removes Windows's means of recovery
logsource: {product: windows, category: registry_set}
detection:
    restore:
        TargetObject|endswith: '\SystemRestore\DisableSR'
        Details: '1'
    condition: restore
---
title: Removes Windows's means of recovery
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re:
            - '(?i)Win32_ShadowCopy.*(\.Delete\(|Remove-(Wmi|Cim))'
            - '(?i)Disable-ComputerRestore'
    decoded:
        DecodedCommand|re:
            - '(?i)Win32_ShadowCopy.*(\.Delete\(|Remove-(Wmi|Cim))'
            - '(?i)Disable-ComputerRestore'
    condition: shell and (typed or decoded)
