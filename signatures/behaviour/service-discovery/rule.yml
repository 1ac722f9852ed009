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
            - '(^| )(list-(units|unit-files|timers|sockets|dependencies|jobs)|--type[= ]service|-t service|cat|status|is-active|is-enabled)( |$)'
            - '^(-\S+ ?|service ?)*$'
    older:
        Program: [service, chkconfig, initctl, rc-update]
        Args|re: '(^| )(--status-all|status|--list|list|show)( |$)'
    openrc:
        Program: [rc-status, systemd-cgls, systemd-cgtop, atq]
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
---
title: Lists the services
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: list
        TargetFilename: [/etc/init.d, '/etc/rc?.d', /etc/systemd/system, /usr/lib/systemd/system, /run/systemd/units,
            /sys/fs/cgroup/system.slice]
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash, ls,
            find]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
