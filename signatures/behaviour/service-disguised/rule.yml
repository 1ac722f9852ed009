title: Names a service or a job like a part of the system
description: >
    Wrote a unit, an init script or a cron file that is named like a kernel thread or a part of systemd, outside the
    package manager.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036.004]
falsepositives:
    - An administrator who overrides a unit of systemd.
logsource: {product: linux, category: file_event}
detection:
    place:
        TargetFilename: ['*/systemd/system/*', '*/systemd/user/*', '/etc/init.d/*', '/etc/cron*']
        Action: [create, write]
        TargetFilename|re:
            - '/(kworker|kthreadd|ksoftirqd|kswapd|kdevtmpfs|khugepaged|kauditd|rcu_)[^/]*$'
            - '/(systemd|dbus)-[\w-]+(\.service)?$'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: place and not package_manager
---
title: Names a service or a job like a part of the system
logsource: {product: linux, category: process_creation}
detection:
    transient:
        Program: systemd-run
        Args|re: '(--unit[= ]|-u )(kworker|kthreadd|ksoftirqd|kswapd|kdevtmpfs|khugepaged|kauditd|systemd-|dbus-)'
    condition: transient
