title: Sets a logon script
description: >
    Named a script in the user's environment that Windows runs at each logon.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1037.001]
falsepositives:
    - An administrator who sets up a machine outside a domain.
logsource: {product: windows, category: registry_set}
detection:
    script:
        TargetObject|endswith: '\Environment\UserInitMprLogonScript'
    cleared:
        Details: ''
    condition: script and not cleared
