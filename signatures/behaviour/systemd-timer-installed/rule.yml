title: Installs a systemd timer
description: >
    Wrote or enabled a timer, so that systemd runs a command later.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1053.006]
falsepositives:
    - A package or an administrator that schedules maintenance.
logsource: {product: linux, category: file_event}
detection:
    timer:
        TargetFilename|re:
            - '^(/etc|/run|/var/run|/lib|/usr/lib|/usr/local/lib|/etc/xdg)/systemd/(system|user)/.'
            - '/\.(config|local/share)/systemd/user/.'
        TargetFilename|contains: '.timer'
    masked:
        SourceFilename: /dev/null
    condition: timer and not masked
---
title: Installs a systemd timer
logsource: {product: linux, category: process_creation}
detection:
    enable:
        Program: systemctl
        Args|re: '(^| )(enable|start) .*\.timer'
    condition: enable
