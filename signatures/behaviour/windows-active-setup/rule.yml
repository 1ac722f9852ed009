title: Has Active Setup run a command for each user
description: >
    Registered a command that Windows runs once for every user, at their next logon.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1547.014]
falsepositives:
    - An installer that prepares each user's settings.
logsource: {product: windows, category: registry_set}
detection:
    stub:
        TargetObject|contains: '\Active Setup\Installed Components\'
        TargetObject|endswith: '\StubPath'
    condition: stub
