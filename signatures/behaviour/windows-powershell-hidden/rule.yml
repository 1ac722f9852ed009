title: Starts PowerShell with a hidden command
description: >
    Started PowerShell with an encoded command, with no window, or to run what it downloads.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1059.001]
falsepositives:
    - A management tool that encodes its commands to avoid quoting them.
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    encoded:
        DecodedCommand|re: '.'
    hidden:
        CommandLine|re:
            - '(?i)\s[-/]w[a-z]*\s+(h[a-z]*|1)\b'
            - '(?i)\b(iex|invoke-expression)\b.*(https?:|FromBase64String)'
            - '(?i)(https?:|FromBase64String).*\b(iex|invoke-expression)\b'
    condition: shell and (encoded or hidden)
