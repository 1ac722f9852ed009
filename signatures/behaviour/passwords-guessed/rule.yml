title: Tries one login after another
description: >
    Started five or more different logins with a password on the command line.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1110]
falsepositives:
    - A script that administers many machines with sshpass.
correlation:
    type: value_count
    rules: [login]
    timespan: 10m
    condition: {gte: 5, field: Args}
---
title: Tries one login after another
name: login
logsource: {product: linux, category: process_creation}
detection:
    ssh:
        Program: sshpass
        Args|re: '^-p'
    samba:
        Program: [smbclient, rpcclient]
        Args|re: '-U ?\S+%'
    client:
        Program: curl
        Args|re: '(-u|--user) \S+:\S+ (.* )?\w+://[^/ ]+(/|/login\w*)?( |$)'
    condition: ssh or samba or client
