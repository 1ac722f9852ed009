title: Changes a script that runs at boot
description: >
    Wrote rc.local or a like script, which runs as root at every boot.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1037.004]
falsepositives:
    - An administrator who starts a program the old way.
logsource: {product: linux, category: file_event}
detection:
    entry:
        TargetFilename: [/etc/rc.local, /etc/rc.common, /etc/rc.d/rc.local, /etc/rc.d/rc.sysinit, /etc/init.d/rcS,
            /etc/init.d/boot.local, /etc/init.d/after.local, /etc/rc.d/boot.local, '/etc/rc.local.d/*', /etc/inittab]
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
