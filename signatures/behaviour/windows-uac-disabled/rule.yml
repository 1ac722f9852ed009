title: Turns off account control
description: >
    Set Windows to give programs an administrator's rights without asking.
author: Vivarium
level: high
tags: [attack.privilege-escalation, attack.t1548.002]
falsepositives:
    - A script that prepares a test machine.
logsource: {product: windows, category: registry_set}
detection:
    switched_off:
        TargetObject|endswith: ['\Policies\System\EnableLUA', '\Policies\System\ConsentPromptBehaviorAdmin']
        Details: '0'
    condition: switched_off
