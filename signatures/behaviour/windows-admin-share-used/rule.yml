title: Reaches for another machine's administrative share
description: >
    Wrote to, or connected to, a hidden share that opens a whole disk or the Windows folder of another machine.
author: Vivarium
level: medium
tags: [attack.lateral-movement, attack.t1021.002]
falsepositives:
    - A script that deploys software.
logsource: {product: windows, category: file_event}
detection:
    share:
        TargetFilename|re: '(?i)^\\\\[^\\]+\\(ADMIN|[A-Z])\$\\'
    local:
        TargetFilename|re: '(?i)^\\\\(localhost|127\.0\.0\.1)\\'
    condition: share and not local
---
title: Reaches for another machine's administrative share
logsource: {product: windows, category: process_creation}
detection:
    mapped:
        Program: [net, net1]
        Args|re: '(?i)^use\s.*\\\\[^\\]+\\(ADMIN|[A-Z])\$'
    psexec:
        Program: [psexec, psexec64, paexec]
        Args|re: '(?i)(^|\s)\\\\\w'
    condition: mapped or psexec
