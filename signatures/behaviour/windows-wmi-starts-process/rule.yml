title: Starts a process through WMI
description: >
    Asked WMI to start a command, which then has no tie to the program that asked.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1047]
falsepositives:
    - An administrator's script that manages other machines.
logsource: {product: windows, category: process_creation}
detection:
    created:
        Program: wmic
        Args|re: '(?i)process"?\s+"?call"?\s+"?create\b'
    condition: created
---
title: Starts a process through WMI
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re:
            - '(?i)Invoke-(Wmi|Cim)Method\b.*Win32_Process\b.*\bCreate\b'
            - '(?i)\[wmiclass\].*Win32_Process\b.*\.Create\('
    decoded:
        DecodedCommand|re:
            - '(?i)Invoke-(Wmi|Cim)Method\b.*Win32_Process\b.*\bCreate\b'
            - '(?i)\[wmiclass\].*Win32_Process\b.*\.Create\('
    condition: shell and (typed or decoded)
