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
