title: Installs a SysV or Upstart service
description: >
    Wrote an init script, or linked one into a run level, outside the package manager.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1543.002]
falsepositives:
    - An installer of a service for older systems.
logsource: {product: linux, category: file_event}
detection:
    entry:
        TargetFilename|re: '^/etc/(init|(rc\.d/)?(init|rc[0-6S])\.d)/.'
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
    registrar:
        Program: [update-rc.d, insserv, chkconfig]
    condition: entry and not folder and (odd or not (package_manager or package_script or registrar))
