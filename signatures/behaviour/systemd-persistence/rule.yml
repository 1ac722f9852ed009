title: Installs a systemd service
description: >
    Wrote or linked a unit or a drop-in where the system's or a user's systemd will load it.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1543.002]
falsepositives:
    - An installer of a service.
logsource: {product: linux, category: file_event}
detection:
    unit:
        TargetFilename|re:
            - '^(/etc|/run|/var/run|/lib|/usr/lib|/usr/local/lib|/etc/xdg)/systemd/(system|user)/.'
            - '/\.(config|local/share)/systemd/user/.'
    folder:
        Action: create_folder
    timer:
        TargetFilename|contains: '.timer'
    masked:
        SourceFilename: /dev/null
    condition: unit and not (folder or timer or masked)
---
title: Installs a systemd service
logsource: {product: linux, category: process_creation}
detection:
    enable:
        Program: systemctl
        Args|re: '(^| )(enable|link) '
    timer:
        Args|contains: '.timer'
    condition: enable and not timer
