title: Schedules a Windows task
description: >
    Registered a task, so that a command runs again later.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1053.005]
falsepositives:
    - An installer that schedules updates or maintenance.
logsource: {product: windows, category: scheduled_task}
detection:
    scheduled:
        Refused: false
    condition: scheduled
---
title: Schedules a Windows task
logsource: {product: windows, category: process_creation}
detection:
    asked:
        Program: schtasks
        Args|re: '(?i)(^|\s)[-/]create\b'
    condition: asked
---
title: Schedules a Windows task
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)\bRegister-ScheduledTask\b'
    decoded:
        DecodedCommand|re: '(?i)\bRegister-ScheduledTask\b'
    condition: shell and (typed or decoded)
