title: Gives PowerShell an encoded command
description: >
    Passed a command to PowerShell in Base64, so that its command line does not show it.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1027.010]
falsepositives:
    - A management tool that encodes its commands to avoid quoting them.
logsource: {product: windows, category: process_creation}
detection:
    encoded:
        Program: [powershell, pwsh]
        DecodedCommand|re: '.'
    condition: encoded
