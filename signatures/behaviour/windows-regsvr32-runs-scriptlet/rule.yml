title: Has regsvr32 run a scriptlet
description: >
    Gave Windows's tool for registering libraries a script or an address, to run code under a trusted name.
author: Vivarium
level: high
tags: [attack.stealth, attack.t1218.010]
falsepositives:
    - An old application that registers a script component.
logsource: {product: windows, category: process_creation}
detection:
    scriptlet:
        Program: regsvr32
        Args|re:
            - '(?i)[-/]i:\s*"?(https?|ftp):'
            - '(?i)[-/]i:.*\bscrobj\b'
    condition: scriptlet
