title: Changes the login message or the wallpaper
description: >
    Wrote the text that is shown at login, or set the desktop background.
author: Vivarium
level: low
tags: [attack.impact, attack.t1491.001]
falsepositives:
    - A script that sets a legal notice.
logsource: {product: linux, category: file_event}
detection:
    message:
        TargetFilename: [/etc/motd, /etc/issue, /etc/issue.net, '/etc/motd.d/?*']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: message and not package_manager
---
title: Changes the login message or the wallpaper
logsource: {product: linux, category: process_creation}
detection:
    gnome:
        Program: [gsettings, dconf]
        Args|re: '(set|write) .*background.*picture-uri'
    feh:
        Program: feh
        Args|re: '--bg-'
    condition: gnome or feh
