title: Lists the services
description: >
    Asked which services, timers or scheduled jobs exist, or what state one is in.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1007]
falsepositives:
    - Administration and inventory scripts.
logsource: {product: linux, category: process_creation}
detection:
    systemd:
        Program: systemctl
        Args|re:
            - '(^| )(list-(units|unit-files|timers|sockets)|status|is-active|is-enabled)( |$)'
            - '^(-\S+ ?|service ?)*$'
    older:
        Program: [service, chkconfig, initctl, rc-update]
        Args|re: '(^| )(--status-all|status|--list|list|show)( |$)'
    openrc:
        Program: rc-status
    jobs:
        Program: crontab
        Args|re: '(^| )-l( |$)'
    folders:
        Program: ls
        Args|contains: [/etc/init.d, /etc/systemd/system, /lib/systemd/system]
    version:
        Program: systemctl
        Args|contains: ['--version', '--help']
    condition: (systemd or older or openrc or jobs or folders) and not version
