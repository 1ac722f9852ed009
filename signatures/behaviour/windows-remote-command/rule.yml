title: Runs a command on another machine through WinRM
description: >
    Used Windows's remote management to run a command or open a shell elsewhere.
author: Vivarium
level: low
tags: [attack.lateral-movement, attack.t1021.006]
falsepositives:
    - An administrator's script.
logsource: {product: windows, category: process_creation}
detection:
    winrs:
        Program: winrs
        Args|re: '(?i)[-/]r(emote)?:'
    condition: winrs
---
title: Runs a command on another machine through WinRM
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)\b(Invoke-Command|(Enter|New)-PSSession)\b[^;|]*\s-(Computer\w*|cn)\b'
    decoded:
        DecodedCommand|re: '(?i)\b(Invoke-Command|(Enter|New)-PSSession)\b[^;|]*\s-(Computer\w*|cn)\b'
    condition: shell and (typed or decoded)
