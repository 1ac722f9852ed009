title: Names an account like one of the system's
description: >
    Created an account with a shell and a name that passes for a part of the system.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036.010]
falsepositives:
    - An installer whose service needs a shell.
logsource: {product: linux, category: process_creation}
detection:
    named:
        Program: [useradd, adduser]
        Args|re: '/(ba|da)?sh\b'
        CommandLine|re:
            - ' (systemd[\w-]*|sysd|system|kernel|kworker\w*|daemon\w+|sshd\w*|dbus\w*|syslog\w*|r00t|toor)( |$)'
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: named and not package_script
