title: Makes a program run with its owner's rights
description: >
    Set the setuid bit on a file, or gave a file a capability that amounts to root.
author: Vivarium
level: medium
tags: [attack.privilege-escalation, attack.t1548.001]
falsepositives:
    - An installer of a privileged helper.
logsource: {product: linux, category: file_change}
detection:
    setuid:
        Mode|re: '^[4-7][0-7]{3}$'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    usual_place:
        TargetFilename|re: '^/(usr|opt)(/[^./][^/]*)+$'
    condition: setuid and not ((package_manager or package_script) and usual_place)
---
title: Makes a program run with its owner's rights
logsource: {product: linux, category: process_creation}
detection:
    capability:
        Program: setcap
        Args|re:
            - '(?i)cap_(setuid|setgid|sys_admin|dac_override|dac_read_search|sys_ptrace|sys_module|chown)'
            - '(^| )(all)?=e?i?p '
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: capability and not package_script
