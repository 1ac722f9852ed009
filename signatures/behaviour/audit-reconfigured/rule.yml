title: Changes the audit system's settings
description: >
    Wrote or tried to edit auditd's settings or rules outside the package manager, removed a rule, or changed its
    limits.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1685.004, attack.t1685]
falsepositives:
    - A script that hardens a server.
logsource: {product: linux, category: file_event}
detection:
    setting:
        TargetFilename: ['/etc/audit/?*', '/etc/audisp/?*', /etc/libaudit.conf, /etc/auditd.conf]
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    folder:
        Action: create_folder
    condition: setting and not (package_manager or folder)
---
title: Changes the audit system's settings
logsource: {product: linux, category: process_creation}
detection:
    # An edit of a missing or protected file fails before it writes.
    editor:
        Program: [ed, ex, vi, vim, nano, emacs, sudoedit]
    in_place:
        Program: [sed, perl]
        Args|re: '(^| )(-[nprE]*i|--in-place)'
    remove:
        Program: [rm, unlink, shred, truncate]
    setting:
        Args|re: '/etc/(audit/|audisp/|libaudit\.conf|auditd\.conf)'
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    control:
        Program: auditctl
        Args|re: '(^| )-([dWrbf]|e ?[01])( |$)'
    condition: ((editor or in_place or remove) and setting and not package_script) or control
