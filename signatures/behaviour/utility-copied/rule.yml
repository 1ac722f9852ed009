title: Copies a shell or a network tool under another name
description: >
    One process read a shell, an interpreter or a network tool of the system, and wrote a program of another name.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1036.003]
falsepositives:
    - A script that builds a small root file system, or packs a program with its interpreter.
correlation:
    type: temporal
    rules: [read, written]
    group-by: [ProcessId]
    timespan: 1m
---
title: Copies a shell or a network tool under another name
name: read
logsource: {product: linux, category: file_access}
detection:
    tool:
        Action: read
        TargetFilename|re: '^(/usr)?/bin/((ba|da)?sh|busybox|curl|wget|nc(\.openbsd)?|python[\d.]*|perl|chattr|crontab|openssl|ssh|base64)$'
    condition: tool
---
title: Copies a shell or a network tool under another name
name: written
logsource: {product: linux, category: file_event}
detection:
    program:
        TargetType: elf
    same_name:
        TargetFilename|re: '/((ba|da)?sh|busybox|curl|wget|nc(\.openbsd)?|python[\d.]*|perl|chattr|crontab|openssl|ssh|base64)$'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: program and not (same_name or package_manager)
