title: Reads the clipboard
description: >
    Had PowerShell fetch what the user last copied.
author: Vivarium
level: low
tags: [attack.collection, attack.t1115]
falsepositives:
    - A script that works on copied text.
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: [Get-Clipboard, 'Clipboard]::GetText']
    decoded:
        DecodedCommand|contains: [Get-Clipboard, 'Clipboard]::GetText']
    condition: shell and (typed or decoded)
