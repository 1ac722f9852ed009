title: Has systemd start a command
description: >
    Started a service through systemctl or systemd-run.
author: Vivarium
level: informational
tags: [attack.execution, attack.t1569.003]
falsepositives:
    - Installers and administration scripts.
logsource: {product: linux, category: process_creation}
detection:
    start:
        Program: systemctl
        Args|re:
            - '(^| )(start|restart|try-restart|reload-or-restart) '
            - 'enable .*--now|--now .*enable'
    transient:
        Program: systemd-run
        Args|re: '.'
    condition: start or transient
