title: Has Windows start a program at logon
description: >
    Wrote a Run key or a Startup folder, so that a program runs whenever the user logs on.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1547.001]
falsepositives:
    - An installer for a program that sits in the tray.
logsource: {product: windows, category: registry_set}
detection:
    run:
        TargetObject|re:
            - '(?i)\\CurrentVersion\\((Policies\\Explorer\\)?Run(Once|Services)?(Ex)?\\|Windows\\(Load|Run)$)'
    moved:
        TargetObject|endswith: ['\User Shell Folders\Startup', '\User Shell Folders\Common Startup']
    condition: run or moved
---
title: Has Windows start a program at logon
logsource: {product: windows, category: file_event}
detection:
    startup:
        TargetFilename|contains: '\Start Menu\Programs\Startup\'
    condition: startup
---
title: Has Windows start a program at logon
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)\b(Set|New)-ItemProperty\b[^;|]*\\CurrentVersion\\Run(Once)?\b'
    decoded:
        DecodedCommand|re: '(?i)\b(Set|New)-ItemProperty\b[^;|]*\\CurrentVersion\\Run(Once)?\b'
    condition: shell and (typed or decoded)
