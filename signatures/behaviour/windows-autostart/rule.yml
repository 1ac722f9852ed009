title: Has Windows start a program at logon
description: >
    Wrote a Run key, the logon shell or a Startup folder, so that a program runs whenever the user logs on.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1547.001]
falsepositives:
    - An installer for a program that sits in the tray.
logsource: {product: windows, category: registry_set}
detection:
    run:
        TargetObject|re: '(?i)\\CurrentVersion\\((Policies\\Explorer\\)?Run(Once)?(Ex)?\\|Winlogon\\(Shell|Userinit)$|Windows\\(Load|Run)$)'
    condition: run
---
title: Has Windows start a program at logon
logsource: {product: windows, category: file_event}
detection:
    startup:
        TargetFilename|contains: '\Start Menu\Programs\Startup\'
    condition: startup
