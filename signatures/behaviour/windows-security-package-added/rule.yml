title: Has the security authority load a library
description: >
    Changed the list of security packages, which are loaded at boot into the process that sees every password.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1547.005]
falsepositives:
    - The installer of a product for single sign-on or smart cards.
logsource: {product: windows, category: registry_set}
detection:
    packages:
        TargetObject|endswith: ['\Control\Lsa\Security Packages', '\Control\Lsa\OSConfig\Security Packages']
    condition: packages
