title: Changes a PowerShell profile
description: >
    Wrote a script that PowerShell runs whenever it starts.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1546.013]
falsepositives:
    - The installer of a prompt, or of completions for a tool.
logsource: {product: windows, category: file_event}
detection:
    profile:
        TargetFilename|re: '(?i)PowerShell\\((v1\.0|7)\\)?(Microsoft\.\w+_)?profile\.ps1$'
    condition: profile
---
title: Changes a PowerShell profile
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)(Add-Content|Set-Content|Out-File|>)\s*(-\w*Path\s+)?\$profile\b'
    decoded:
        DecodedCommand|re: '(?i)(Add-Content|Set-Content|Out-File|>)\s*(-\w*Path\s+)?\$profile\b'
    condition: shell and (typed or decoded)
