title: Registers a COM server for the user
description: >
    Gave a COM class a program in the user's part of the registry, which comes before the machine's own.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1546.015]
falsepositives:
    - A program that installs itself for one user.
logsource: {product: windows, category: registry_set}
detection:
    server:
        TargetObject|re:
            - '(?i)^HKCU\\.*\\CLSID\\[^\\]+\\(InprocServer32|LocalServer32|TreatAs|ScriptletURL)\\\(Default\)$'
    condition: server
