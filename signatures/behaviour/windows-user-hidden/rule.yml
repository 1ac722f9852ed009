title: Hides an account from the logon screen
description: >
    Listed an account among those that Windows does not show.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1564.002]
falsepositives:
    - An installer whose service has its own account.
logsource: {product: windows, category: registry_set}
detection:
    hidden:
        TargetObject|contains: '\Winlogon\SpecialAccounts\UserList\'
        Details: '0'
    condition: hidden
