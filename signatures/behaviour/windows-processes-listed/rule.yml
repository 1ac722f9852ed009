title: Lists the running programs
description: >
    Ran a tool that shows which processes run.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1057]
falsepositives:
    - An installer, or an administrator's script.
logsource: {product: windows, category: process_creation}
detection:
    tool:
        Program: [tasklist, qprocess]
    wmic:
        Program: wmic
        Args|re: '(?i)\bprocess\s(.*\s)?(get|list)\b'
    condition: tool or wmic
---
title: Lists the running programs
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)\bGet-Process\b'
    decoded:
        DecodedCommand|re: '(?i)\bGet-Process\b'
    condition: shell and (typed or decoded)
