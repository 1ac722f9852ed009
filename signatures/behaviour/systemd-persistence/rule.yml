title: Installs a systemd service or timer
description: >
    Wrote or linked a unit, a drop-in or a generator where the system's or a user's systemd will load it.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1543.002, attack.t1053.006]
falsepositives:
    - An installer of a service.
logsource: {product: linux, category: file_event}
detection:
    unit:
        TargetFilename|re:
            - '^(/etc|/run|/var/run|/lib|/usr/lib|/usr/local/lib|/etc/xdg)/systemd/(system|user)(-generators)?/.'
            - '/\.(config|local/share)/systemd/user/.'
    folder:
        Action: create_folder
    condition: unit and not folder
---
title: Installs a systemd service or timer
logsource: {product: linux, category: process_creation}
detection:
    transient_timer:
        Image: /usr/bin/systemd-run
        CommandLine|contains: ' --on-'
    condition: transient_timer
