title: Adds a program to the desktop login
description: >
    Wrote an XDG autostart entry.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1547.013]
falsepositives:
    - An installer of a desktop program.
logsource: {product: linux, category: file_event}
detection:
    entry:
        TargetFilename: ['*/.config/autostart/*', '/etc/xdg/autostart/*']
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
