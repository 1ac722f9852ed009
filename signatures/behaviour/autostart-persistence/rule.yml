title: Adds a program to the boot or the desktop login
description: >
    Wrote an init script, rc.local, an XDG autostart entry, or a hook that udev, the network or the login message
    runs.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1037.004, attack.t1547.013]
falsepositives:
    - An installer of a service or a desktop program.
logsource: {product: linux, category: file_event}
detection:
    entry:
        TargetFilename|re:
            - '^/etc/(rc\.local$|inittab$|(init|init\.d|rc\.d|rc[0-6S]\.d|xdg/autostart|update-motd\.d|udev/rules\.d|network/if-up\.d)/.)'
            - '/\.config/autostart/.'
            - '^(/root|/home/[^/]+)/\.(xprofile|xinitrc|xsessionrc)$'
    condition: entry
