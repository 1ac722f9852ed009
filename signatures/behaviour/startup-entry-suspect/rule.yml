title: Has something out of place start by itself
description: >
    Wrote a desktop autostart entry, a boot or login script, a udev rule or a transient timer that runs something
    temporary or hidden, a network tool or a one-liner. It also counts if an unknown program wrote the file unasked, or
    its content was not kept.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1547.013, attack.t1037.004, attack.t1546.017]
falsepositives:
    - A start-up script that reports to a server, or a program that is installed in a hidden folder.
logsource: {product: linux, category: file_event}
detection:
    desktop:
        TargetFilename: ['*/.config/autostart/*', '/etc/xdg/autostart/*']
    boot:
        TargetFilename: [/etc/rc.local, /etc/rc.common, /etc/rc.d/rc.local, /etc/rc.d/rc.sysinit, /etc/init.d/rcS,
            /etc/init.d/boot.local, /etc/init.d/after.local, /etc/rc.d/boot.local, '/etc/rc.local.d/*', /etc/inittab]
    login:
        TargetFilename: ['/etc/update-motd.d/*', '/etc/network/if-up.d/*', '/etc/network/if-pre-up.d/*',
            '/etc/NetworkManager/dispatcher.d/*', '/etc/networkd-dispatcher/*', '/etc/X11/Xsession.d/*', /etc/ssh/sshrc,
            '*/.ssh/rc', '*/.xprofile', '*/.xinitrc', '*/.xsessionrc', '*/.xsession']
    device:
        TargetFilename: '*/udev/rules.d/*'
        Content|re: '\b(RUN|PROGRAM|IMPORT)\b'
    folder:
        Action: create_folder
    odd:
        Content|re:
            # Runs something in a temporary folder, or in a hidden one other than .local/bin.
            - '(?m)^([^#\n]*([;&(]|Exec\w*=[-@+!]*|RUN\+?=))?[ \t]*["'']?((/var)?/tmp/[\w.]|/dev/shm/|[\w~$%{}/-]*/\.([^l/\s]|l[^o]|lo[^c]|loc[^a]|local/[^b]))'
            - '(?m)^[^#\n]*\b(nohup|setsid|exec|(ba|da)?sh|python3?|perl|php|node)( -\S+)* +["'']?((/var)?/tmp/[\w.]|/dev/shm/|[\w~$%{}/-]*/\.([^l/\s]|l[^o]|lo[^c]|loc[^a]|local/[^b]))'
            - '(?m)^[^#\n]*(\b(curl|wget|base64) .*\|\s*(\S*/)?(ba|da)?sh\b|/dev/(tcp|udp)/)'
    fetching:
        Content|re:
            - '(?m)^[^#\n]*\b((curl|wget|nc|ncat|netcat|socat|tftp|base64) |(python3?|perl|php) -[cer] |cd (/var)?/tmp\b|cd /dev/shm)'
    # An unknown compiled program that does so unasked, and not because its arguments say so.
    unasked:
        ImageOrigin: [sample, written, downloaded]
        Args|re: '^$'
    known:
        Content|re: '^'
    linked:
        Action: link
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: >
        (desktop or boot or login or device) and not folder and (odd or ((fetching or unasked or not (known or linked))
        and not (package_manager or package_script)))
---
title: Has something out of place start by itself
logsource: {product: linux, category: process_creation}
detection:
    timer:
        Program: systemd-run
        Args|re: '(^| )--(on-|timer-property)'
    odd:
        Args|re:
            - ' ["'']?((/var)?/tmp/[\w.]|/dev/shm/|[\w~$%{}/-]*/\.([^l/\s]|l[^o]|lo[^c]|loc[^a]|local/[^b]))'
            - '\b((curl|wget|nc|ncat|socat|base64) |(python3?|perl|php) -[cer] )|/dev/tcp/'
    condition: timer and odd
