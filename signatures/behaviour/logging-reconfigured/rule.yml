title: Changes the system log's settings
description: >
    Wrote, deleted or tried to edit the settings of syslog or the journal, outside the package manager.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - A script that sets up logging.
logsource: {product: linux, category: file_event}
detection:
    setting:
        TargetFilename: [/etc/rsyslog.conf, '/etc/rsyslog.d/?*', /etc/syslog.conf, '/etc/syslog-ng/?*',
            '/etc/systemd/journald.conf*', '/run/systemd/journald.conf*', '/etc/nxlog/?*']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: setting and not (package_manager or package_script)
---
title: Changes the system log's settings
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
        Args|re: '/etc/(r?syslog(\.conf|\.d|-ng)|systemd/journald\.conf|nxlog)'
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: (editor or in_place or remove) and setting and not package_script
---
title: Changes the system log's settings
logsource: {product: linux, category: file_delete}
detection:
    setting:
        TargetFilename: [/etc/rsyslog.conf, '/etc/rsyslog.d/?*', /etc/syslog.conf, '/etc/syslog-ng/?*',
            '/etc/systemd/journald.conf*']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: setting and not (package_manager or package_script)
