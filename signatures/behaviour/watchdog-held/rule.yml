title: Takes hold of the hardware watchdog
description: >
    Opened the watchdog device, which bots turn off or feed so that a device does not restart and lose them.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - A watchdog daemon.
logsource: {product: linux, category: file_event}
detection:
    device:
        TargetFilename: ['/dev/watchdog*', /dev/misc/watchdog, '/dev/FTWDT101?watchdog']
    keeper:
        Program: [watchdog, wd_keepalive, wdctl, 'systemd*']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: device and not (keeper or package_manager)
---
title: Takes hold of the hardware watchdog
logsource: {product: linux, category: file_access}
detection:
    device:
        TargetFilename: ['/dev/watchdog*', /dev/misc/watchdog, '/dev/FTWDT101?watchdog']
        Action: read
    keeper:
        Program: [watchdog, wd_keepalive, wdctl, 'systemd*']
    condition: device and not keeper
