title: Feeds passwords to su or sudo again and again
description: >
    Had su, or sudo with its remembered login dropped, read a password from a pipe four times or more.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1110.001]
falsepositives:
    - A script that pipes one password to each of its commands.
correlation:
    type: event_count
    rules: [attempt]
    group-by: [CommandLine]
    timespan: 10m
    condition: {gte: 4}
---
title: Feeds passwords to su or sudo again and again
name: attempt
logsource: {product: linux, category: process_creation}
detection:
    piped:
        StandardInput: pipe
    su:
        Program: su
    sudo:
        Program: sudo
        Args|re: '(^| )(-kS|-Sk|-k -S|-S -k|-S -v|-Sv)\b'
    condition: piped and (su or sudo)
