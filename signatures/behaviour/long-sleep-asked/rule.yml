title: Puts off its work
description: >
    Ran sleep for a minute or more, or used many pings as a pause.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1678]
falsepositives:
    - A script that waits for a service.
logsource: {product: linux, category: process_creation}
detection:
    sleep:
        Program: sleep
        Args|re:
            - '^([6-9]\d|\d{3,})(\.\d+)?s?$'
            - '^\d+[mhd]$'
    ping:
        Program: ping
        Args|re: '-c ?\d{2,} .*(127\.0\.0\.1|localhost)'
    condition: sleep or ping
