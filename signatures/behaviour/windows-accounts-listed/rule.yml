title: Lists the machine's accounts
description: >
    Asked which local users there are, or for the details of one.
author: Vivarium
level: low
tags: [attack.discovery, attack.t1087.001]
falsepositives:
    - An installer, or an administrator's script.
logsource: {product: windows, category: process_creation}
detection:
    net:
        Program: [net, net1]
        Args|re: '(?i)^users?(\s+[^\s/]+)?\s*$'
    wmic:
        Program: wmic
        Args|re: '(?i)\buseraccount\s(.*\s)?(get|list)\b'
    condition: net or wmic
---
title: Lists the machine's accounts
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: Get-LocalUser
    decoded:
        DecodedCommand|contains: Get-LocalUser
    condition: shell and (typed or decoded)
