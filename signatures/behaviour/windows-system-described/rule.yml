title: Asks what machine it is on
description: >
    Ran a tool that tells Windows's version, its updates or the hardware.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1082]
falsepositives:
    - An installer, or an administrator's script.
logsource: {product: windows, category: process_creation}
detection:
    tool:
        Program: [systeminfo, msinfo32]
    wmic:
        Program: wmic
        Args|re: '(?i)\b(os|computersystem|bios|cpu|baseboard|csproduct|qfe)\s+(get|list)\b'
    condition: tool or wmic
---
title: Asks what machine it is on
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: [Get-ComputerInfo, Get-HotFix, Win32_OperatingSystem, Win32_ComputerSystem]
    decoded:
        DecodedCommand|contains: [Get-ComputerInfo, Get-HotFix, Win32_OperatingSystem, Win32_ComputerSystem]
    condition: shell and (typed or decoded)
