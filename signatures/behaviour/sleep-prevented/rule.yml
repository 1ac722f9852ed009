title: Keeps the machine from sleeping or shutting down
description: >
    Masked the sleep targets, took an inhibitor lock, or changed the power settings.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1653]
falsepositives:
    - A script that sets up a server, or a long backup.
logsource: {product: linux, category: process_creation}
detection:
    mask:
        Program: systemctl
        Args|re: 'mask .*(sleep|suspend|hibernate|reboot|poweroff)\.target'
    lock:
        Program: [systemd-inhibit, gnome-session-inhibit, caffeinate]
    desktop:
        Program: gsettings
        Args|re: 'set .*(sleep-inactive|idle-delay)'
    screen:
        Program: xset
        Args|re: '-dpms|s off'
    query:
        Args|re: '--list|unmask'
    condition: (mask or lock or desktop or screen) and not query
---
title: Keeps the machine from sleeping or shutting down
logsource: {product: linux, category: file_event}
detection:
    settings:
        TargetFilename: ['/etc/systemd/sleep.conf*', '/etc/systemd/logind.conf*']
        Content|re: '(?m)^(Allow\w+=no|(Handle\w+|IdleAction)=ignore)'
    condition: settings
