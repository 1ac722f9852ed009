title: Sets a file's times
description: >
    Gave a file a chosen time with touch.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1070.006]
falsepositives:
    - A build, or a script that compares ages.
logsource: {product: linux, category: process_creation}
detection:
    touch:
        Program: touch
        Args|re: '(^| )(-[acmh]*[tdr]|--date|--reference)'
    condition: touch
