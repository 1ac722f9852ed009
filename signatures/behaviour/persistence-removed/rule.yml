title: Removes a job or a service
description: >
    Deleted a crontab, a unit, an init script or an autostart entry.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1070.009]
falsepositives:
    - An uninstaller.
logsource: {product: linux, category: file_delete}
detection:
    entry:
        TargetFilename: ['/etc/cron.*/*', '/var/spool/cron/*', '/etc/systemd/system/*.service',
            '/etc/systemd/system/*.timer', '*/.config/systemd/user/*', '*/.config/autostart/*', '/etc/init.d/*',
            /etc/ld.so.preload]
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    scratch:
        TargetFilename: '*/tmp.*'
    condition: entry and not (package_manager or scratch)
---
title: Removes a job or a service
logsource: {product: linux, category: process_creation}
detection:
    table:
        Program: crontab
        Args|re: '(^| )-r( |$)'
    condition: table
