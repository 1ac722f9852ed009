title: Has a library loaded into every program with a window
description: >
    Named a library in AppInit_DLLs, which Windows loads into each process that uses its user interface.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1546.010]
falsepositives:
    - An old graphics driver or remote desktop product.
logsource: {product: windows, category: registry_set}
detection:
    named:
        TargetObject|endswith: '\CurrentVersion\Windows\AppInit_DLLs'
    cleared:
        Details: ''
    condition: named and not cleared
