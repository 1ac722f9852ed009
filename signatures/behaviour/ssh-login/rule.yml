title: Logs in to another machine over SSH
description: >
    Started an SSH client, or spoke SSH to another machine.
author: Vivarium
level: informational
tags: [attack.lateral-movement, attack.t1021.004]
falsepositives:
    - Deployment, backups and administration.
logsource: {product: linux, category: process_creation}
detection:
    client:
        Program: [ssh, sshpass, autossh, dbclient, plink, pssh, parallel-ssh, pdsh, mosh]
    local:
        Args|re: '^(-[VQG]\b.*)?$'
    condition: client and not local
---
title: Logs in to another machine over SSH
logsource: {product: linux, category: network_flow}
detection:
    ssh:
        Service: ssh
    condition: ssh
