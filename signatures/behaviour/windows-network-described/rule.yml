title: Asks for the network's settings
description: >
    Ran a tool that shows the machine's addresses, routes or neighbours.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1016]
falsepositives:
    - An installer, or an administrator's script.
logsource: {product: windows, category: process_creation}
detection:
    ipconfig:
        Program: ipconfig
        Args|re: '(?i)^\s*([-/](all|displaydns))?\s*$'
    getmac:
        Program: getmac
    tables:
        Program: [route, arp]
        Args|startswith: [print, '-a', '/a']
    netsh:
        Program: netsh
        Args|re: '(?i)^int(erface)?\s(.*\s)?show\b'
    condition: ipconfig or getmac or tables or netsh
---
title: Asks for the network's settings
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: [Get-NetIPConfiguration, Get-NetIPAddress, Get-NetAdapter, Get-NetRoute]
    decoded:
        DecodedCommand|contains: [Get-NetIPConfiguration, Get-NetIPAddress, Get-NetAdapter, Get-NetRoute]
    condition: shell and (typed or decoded)
