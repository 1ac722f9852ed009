title: Starts PowerShell with no window
description: >
    Told PowerShell to hide its window, so that the user does not see it work.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1564.003]
falsepositives:
    - A logon script, or a step of an installer.
logsource: {product: windows, category: process_creation}
detection:
    hidden:
        Program: [powershell, pwsh]
        Args|re: '(?i)(^|\s)[-/]w[a-z]*\s+"?(h[a-z]*|1)\b'
    condition: hidden
