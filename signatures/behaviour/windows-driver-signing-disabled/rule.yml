title: Lets Windows load unsigned drivers
description: >
    Turned on test signing, or turned off the checks of signatures at boot.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1553.006]
falsepositives:
    - A driver developer's setup.
logsource: {product: windows, category: process_creation}
detection:
    relaxed:
        Program: bcdedit
        Args|re:
            - '(?i)\b(testsigning|nointegritychecks)\s+(on|yes|true|1)\b'
            - '(?i)DISABLE_INTEGRITY_CHECKS'
    condition: relaxed
