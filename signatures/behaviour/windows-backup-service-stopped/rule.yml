title: Stops the service of a backup product
description: >
    Asked for shadow copying or a backup agent to be stopped or disabled, as ransomware does before it begins.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1489]
falsepositives:
    - The product's own updater, or a script that repairs shadow copying.
logsource: {product: windows, category: process_creation}
detection:
    stopped:
        Program: [net, net1, sc]
        Args|re: '(?i)^(stop|delete|config\s.*disabled)\b'
    killed:
        Program: taskkill
    backup:
        Args|re: '(?i)\b(vss\b|wbengine|sdrsvc|SQLWriter|veeam|BackupExec|Acronis|AcrSch2Svc|GxVss)'
    condition: (stopped or killed) and backup
