title: Stops a security product
description: >
    Asked for the process or the service of an antivirus or a monitoring agent to be ended, disabled or removed.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - The product's own uninstaller.
logsource: {product: windows, category: process_creation}
detection:
    product:
        Args|contains:
            - WinDefend
            - MsMpEng
            - WdNisSvc
            - MsSense
            - SecurityHealth
            - wscsvc
            - Sysmon
            - CSFalcon
            - SentinelAgent
            - Sophos
            - McShield
            - MBAMService
            - ekrn
            - 'avp.exe'
            - AvastSvc
    killed:
        Program: [taskkill, tskill, pskill]
    stopped:
        Program: [net, net1, sc]
        Args|re: '(?i)^(stop|delete|config\s.*disabled)\b'
    unloaded:
        Program: fltmc
        Args|startswith: unload
    shell:
        Program: [powershell, pwsh]
        Args|contains: [Stop-Service, Stop-Process]
    condition: product and (killed or stopped or unloaded or shell)
