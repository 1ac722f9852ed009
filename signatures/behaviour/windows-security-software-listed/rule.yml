title: Asks which security products are installed
description: >
    Asked Windows which antivirus or firewall guards the machine.
author: Vivarium
level: low
tags: [attack.discovery, attack.t1518.001]
falsepositives:
    - An inventory, or a check of compliance.
logsource: {product: windows, category: process_creation}
detection:
    wmic:
        Program: wmic
        Args|contains: [AntiVirusProduct, AntiSpywareProduct, FirewallProduct]
    service:
        Program: sc
        Args|re: '(?i)^query(ex)?\s+"?(WinDefend|Sense|Sysmon)'
    condition: wmic or service
---
title: Asks which security products are installed
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: [AntiVirusProduct, Get-MpComputerStatus, Get-MpPreference]
    decoded:
        DecodedCommand|contains: [AntiVirusProduct, Get-MpComputerStatus, Get-MpPreference]
    condition: shell and (typed or decoded)
