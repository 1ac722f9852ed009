title: Changes an account or its password
description: >
    Wrote the lists of users, groups or passwords without the usual tools, set a password, or gave an account root's
    id or a shell.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1098]
falsepositives:
    - A script that provisions an account.
logsource: {product: linux, category: file_event}
detection:
    accounts:
        TargetFilename: [/etc/passwd, /etc/shadow, /etc/group, /etc/gshadow]
    tool:
        Program: [useradd, usermod, userdel, groupadd, groupmod, groupdel, gpasswd, passwd, chpasswd, chage, chfn, chsh,
            newusers, systemd-sysusers, pwconv, grpconv]
    condition: accounts and not tool
---
title: Changes an account or its password
logsource: {product: linux, category: process_creation}
detection:
    by_hand:
        Program: passwd
        Args|re: '^(--stdin |-d |--delete |-u )?[^- ]\S*$'
    modified:
        Program: usermod
        Args|re:
            - '(^| )(-p|--password) \S{3}'
            - '(^| )(-o?u|--uid)[ =]?0( |$)'
    shell:
        Program: [usermod, chsh]
        Args|re: '(-s|--shell)[ =]\S*/(ba|da|z)?sh\b'
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: (by_hand or modified or shell) and not package_script
