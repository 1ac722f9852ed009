title: Creates an account that can log in
description: >
    Added an account that is no service's.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1136.001]
falsepositives:
    - A script that provisions a user.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [useradd, adduser, newusers, luseradd]
        Args|re: '(^| )[^- ]'
    system:
        Args|re:
            - '(^| )(-[a-zA-Z]*r[a-zA-Z]*|--system)( |$)'
            - '/(nologin|false)\b'
    by_adduser:
        ParentProgram: adduser
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    into_group:
        Program: adduser
        Args|re:
            - '^(--quiet )?[^- ]\S* [^- ]\S*$'
            - '--group '
    defaults:
        Args|re: '^-D'
    condition: tool and not (system or by_adduser or package_script or into_group or defaults)
