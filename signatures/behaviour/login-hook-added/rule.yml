title: Adds a script to a login or to the start of the network
description: >
    Wrote a script that runs for the login message, an SSH or X session, or when an interface comes up.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1037]
falsepositives:
    - A script that sets up a desktop or a network.
logsource: {product: linux, category: file_event}
detection:
    entry:
        TargetFilename: ['/etc/update-motd.d/*', '/etc/network/if-up.d/*', '/etc/network/if-pre-up.d/*',
            '/etc/NetworkManager/dispatcher.d/*', '/etc/networkd-dispatcher/*', '/etc/X11/Xsession.d/*', /etc/ssh/sshrc,
            '*/.ssh/rc', '*/.xprofile', '*/.xinitrc', '*/.xsessionrc', '*/.xsession']
    folder:
        Action: create_folder
    odd:
        Content|re:
            - '(?m)^\s*((nohup|exec|(/bin/)?(ba)?sh) +|Exec=)?(/tmp/|/var/tmp/|/dev/shm/|/home/|/root/|/[\w/]+/\.\w)'
            - '(?m)^[\d*@]\S*\s.*\s(/tmp/|/var/tmp/|/dev/shm/|/home/|/root/|~/|/[\w/]+/\.\w|(\S*/)?(ba)?sh -c )'
            - '(?m)^[^#\n]*(\b(curl|wget|base64) .*\|\s*(ba)?sh\b|/dev/tcp/)'
            - 'RUN\+?=.{0,40}(/tmp/|/dev/shm/|/home/|curl |wget )'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: entry and not folder and (odd or not (package_manager or package_script))
