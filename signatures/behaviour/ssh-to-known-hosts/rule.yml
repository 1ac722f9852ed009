title: Logs in to the machines that the user knows
description: >
    Read SSH's known hosts or a shell's history with another program, and then started SSH without checking the other
    machine's key.
author: Vivarium
level: medium
tags: [attack.lateral-movement, attack.t1021.004, attack.t1018]
falsepositives:
    - A script that runs a command on every known server.
correlation:
    type: temporal_ordered
    rules: [hosts, login]
    timespan: 1h
---
title: Logs in to the machines that the user knows
name: hosts
logsource: {product: linux, category: file_access}
detection:
    known:
        Action: read
        TargetFilename|endswith: [/.ssh/known_hosts, /.bash_history]
    ssh:
        Program: [ssh, scp, sftp, ssh-keygen, ssh-copy-id]
    shell:
        Image: /usr/bin/bash
        TargetFilename|endswith: /.bash_history
    condition: known and not (ssh or shell)
---
title: Logs in to the machines that the user knows
name: login
logsource: {product: linux, category: process_creation}
detection:
    unchecked:
        Program: [ssh, scp, sshpass]
        Args|re: '(?i)StrictHostKeyChecking[= ](no|off)'
    condition: unchecked
