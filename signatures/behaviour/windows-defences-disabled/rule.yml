title: Turns off a defence of Windows
description: >
    Turned off Defender, the scanning of scripts, the task manager or the registry editor, or exempted something from
    scanning.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - A script that prepares a test machine.
logsource: {product: windows, category: registry_set}
detection:
    switched_on:
        TargetObject|re:
            - '(?i)\\Windows Defender\\.*Disable\w+$'
            - '(?i)\\Policies\\System\\Disable(TaskMgr|RegistryTools)$'
        Details: '1'
    switched_off:
        TargetObject|endswith: ['\Windows Defender\Features\TamperProtection', '\Windows Script\Settings\AmsiEnable']
        Details: '0'
    service:
        TargetObject|re: '(?i)\\Services\\(WinDefend|WdNisSvc|WdFilter|WdBoot|Sense)\\Start$'
        Details: '4'
    exempted:
        TargetObject|contains: '\Windows Defender\Exclusions\'
    condition: switched_on or switched_off or service or exempted
---
title: Turns off a defence of Windows
logsource: {product: windows, category: registry_delete}
detection:
    scanner:
        TargetObject|contains: '\Microsoft\AMSI\Providers\{2781761E-'
    condition: scanner
---
title: Turns off a defence of Windows
logsource: {product: windows, category: process_creation}
detection:
    signatures:
        Program: mpcmdrun
        Args|contains|all: [RemoveDefinitions, '-All']
    condition: signatures
---
title: Turns off a defence of Windows
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re:
            - '(?i)\b(Set|Add)-MpPreference\b[^;|]*\s-(Exclusion\w+|Disable\w+[\s:]+(\$true|1))'
            - '(?i)amsiInitFailed'
    decoded:
        DecodedCommand|re:
            - '(?i)\b(Set|Add)-MpPreference\b[^;|]*\s-(Exclusion\w+|Disable\w+[\s:]+(\$true|1))'
            - '(?i)amsiInitFailed'
    condition: shell and (typed or decoded)
