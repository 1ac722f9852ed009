title: Turns off a defence of Windows
description: >
    Set a value that turns off Defender, the firewall, account control or the task manager, or exempts something from scanning.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - A script that prepares a test machine.
logsource: {product: windows, category: registry_set}
detection:
    switched_on:
        TargetObject|re: '(?i)\\Windows Defender\\.*Disable\w+$|\\Policies\\System\\Disable(TaskMgr|RegistryTools)$'
        Details: '1'
    switched_off:
        TargetObject|endswith: ['\Policies\System\EnableLUA', 'Profile\EnableFirewall']
        Details: '0'
    exempted:
        TargetObject|contains: '\Windows Defender\Exclusions\'
    condition: switched_on or switched_off or exempted
