title: Checks whether a person is there
description: >
    Asked where the pointer is or how long the desktop has been idle, or listened to the mouse.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1497.002]
falsepositives:
    - Screen lockers, time trackers and desktop automation.
logsource: {product: linux, category: process_creation}
detection:
    idle:
        Image: /usr/bin/xprintidle
    pointer:
        Image: /usr/bin/xdotool
        CommandLine|contains: getmouselocation
    others:
        Program: [xssstate, xidle]
    desktop:
        Program: [dbus-send, gdbus, qdbus, busctl]
        Args|contains: [GetIdletime, GetSessionIdleTime]
    condition: idle or pointer or others or desktop
---
title: Checks whether a person is there
logsource: {product: linux, category: file_access}
detection:
    device:
        TargetFilename|re: '^/dev/input/(mice|mouse[0-9]+|event[0-9]+)$'
    for_itself:
        ImageOrigin: guest
        Image|re: '^/usr/(lib/(systemd|udev|xorg)/|bin/udevadm$)'
    condition: device and not for_itself
