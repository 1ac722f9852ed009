title: Copies a system tool under another name
description: >
    Copied, moved or linked a shell, an interpreter or a download tool to a new name, which slips past checks of names.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036.003]
falsepositives:
    - A script that wraps a tool, or builds a small root file system.
logsource: {product: linux, category: process_creation}
detection:
    copy:
        Program: [cp, mv, install]
        Args|re: '^(-\S+ )*(/usr)?/bin/((ba|da)?sh|busybox|curl|wget|nc|python3?|perl|chattr|crontab) \S+$'
    same_name:
        Args|re:
            - '(/|/s?bin| \.|\.(distrib|orig|real))$'
            - ' \S*/((ba|da)?sh|busybox|curl|wget|nc|python3?|perl|chattr|crontab)$'
            - ' \S*\$\S*$'
    condition: copy and not same_name
---
title: Copies a system tool under another name
logsource: {product: linux, category: file_event}
detection:
    linked:
        Action: link
        SourceFilename|re: '^(/usr)?/bin/((ba|da)?sh|curl|wget|nc)$'
        TargetFilename|re: '^(/tmp|/var/tmp|/dev/shm)/[^/]+$'
    same_name:
        TargetFilename|re: '/((ba|da)?sh|curl|wget|nc)$'
    condition: linked and not same_name
