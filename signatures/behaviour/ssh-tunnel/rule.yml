title: Forwards a port through SSH
description: >
    Started SSH to carry other connections.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1572]
falsepositives:
    - An administrator who reaches a database or a dashboard.
logsource: {product: linux, category: process_creation}
detection:
    forward:
        Program: [ssh, autossh, plink, dbclient, sshpass]
        Args|re:
            - '(^| )-[fNqCnTg46v]*[LRDw] ?"?[\d$*\[l]'
            - '(?i)(Local|Remote|Dynamic)Forward'
    tool:
        Program: sshuttle
    condition: forward or tool
