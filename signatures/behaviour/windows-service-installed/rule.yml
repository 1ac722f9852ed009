title: Installs a Windows service
description: >
    Registered a service, or gave one another program, which then runs with the system's rights.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1543.003]
falsepositives:
    - An installer of server software or of an updater.
logsource: {product: windows, category: service_install}
detection:
    installed:
        Refused: false
    condition: installed
---
title: Installs a Windows service
logsource: {product: windows, category: registry_set}
detection:
    library:
        TargetObject|re: '(?i)\\Services\\[^\\]+\\Parameters\\ServiceDll$'
    condition: library
---
title: Installs a Windows service
logsource: {product: windows, category: process_creation}
detection:
    asked:
        Program: sc
        Args|re: '(?i)^(create|config)\s.*\bbinPath='
    condition: asked
---
title: Installs a Windows service
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: 'New-Service '
    decoded:
        DecodedCommand|contains: 'New-Service '
    condition: shell and (typed or decoded)
