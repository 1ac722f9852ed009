title: Shuts Windows down or restarts it
description: >
    Asked for the machine to be turned off or restarted.
author: Vivarium
level: low
tags: [attack.impact, attack.t1529]
falsepositives:
    - An installer that needs a restart.
logsource: {product: windows, category: process_creation}
detection:
    asked:
        Program: shutdown
        Args|re: '(?i)(^|\s)[-/][srpg]\b'
    condition: asked
---
title: Shuts Windows down or restarts it
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: [Stop-Computer, Restart-Computer]
    decoded:
        DecodedCommand|contains: [Stop-Computer, Restart-Computer]
    condition: shell and (typed or decoded)
