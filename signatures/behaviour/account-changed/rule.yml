title: Adds or changes an account
description: >
    Wrote the lists of users, groups or passwords, or ran a tool that does.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1136.001, attack.t1098]
falsepositives:
    - An installer that makes an account for its service.
logsource: {product: linux, category: file_event}
detection:
    accounts:
        TargetFilename|re: '^/etc/(passwd|shadow|group|gshadow)$'
    condition: accounts
---
title: Adds or changes an account
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Image: [/usr/sbin/useradd, /usr/sbin/usermod, /usr/sbin/newusers]
        CommandLine|re: ' [^- ]'
    condition: tool
