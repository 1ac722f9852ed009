title: Has Windows keep passwords in memory
description: >
    Turned on the old WDigest logon, under which every password stays in memory as plain text.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1112]
falsepositives:
    - The setup of a very old web application.
logsource: {product: windows, category: registry_set}
detection:
    plain:
        TargetObject|endswith: '\WDigest\UseLogonCredential'
        Details: '1'
    condition: plain
