title: Starts PowerShell with a hidden command
description: >
    Started PowerShell with an encoded command, with no window, or to run what it downloads.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1059.001, attack.t1027.010]
falsepositives:
    - A management tool that encodes its commands to avoid quoting them.
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Image|endswith: ['\powershell.exe', '\pwsh.exe']
    encoded:
        DecodedCommand|re: '.'
    hidden:
        CommandLine|re: '(?i)\s[-/]w[a-z]*\s+(h[a-z]*|1)\b|\b(iex|invoke-expression)\b.*https?:|https?:.*\b(iex|invoke-expression)\b'
    condition: shell and (encoded or hidden)
