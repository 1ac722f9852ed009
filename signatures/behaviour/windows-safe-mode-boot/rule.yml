title: Has Windows start in safe mode
description: >
    Set the next start to be in safe mode, where most security products do not run.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1688]
falsepositives:
    - A tool that removes drivers or repairs Windows.
logsource: {product: windows, category: process_creation}
detection:
    safe:
        Program: bcdedit
        Args|re: '(?i)[-/]set\s.*\bsafeboot\s+(minimal|network)'
    condition: safe
