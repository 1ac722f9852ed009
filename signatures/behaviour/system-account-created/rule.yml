title: Creates an account for a service
description: >
    Added a system account, or one without a shell.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1136.001]
falsepositives:
    - An installer of a service.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [useradd, adduser, luseradd]
    system:
        Args|re:
            - '(^| )(-[a-zA-Z]*r[a-zA-Z]*|--system)( |$)'
            - '/(nologin|false)\b'
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: tool and (system or package_script)
