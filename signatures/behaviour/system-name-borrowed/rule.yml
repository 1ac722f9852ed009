title: Names a file or folder like one of the system's
description: >
    Left a program named like a daemon, a kernel thread or a basic tool outside the system's folders, or made a folder
    that passes for `..` or for one of the desktop's.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1036.005]
falsepositives:
    - A build of such a program, or a wrapper for it.
logsource: {product: linux, category: file_event}
detection:
    name:
        TargetFilename|re:
            - '/[.\[]?(kworker|kthreadd|ksoftirqd|kswapd|kdevtmpfs|khugepaged|kauditd|rcu_)[^/]*$'
            - '/\.?(sshd|crond?|atd|init|systemd(-\w+)?|r?syslogd|auditd|dbus-daemon|udevd|a?getty|httpd|apache2|ntpd)$'
            - '^(/tmp|/var/tmp|/dev/shm|/home/[^/]+|/root)/(\.[^/]+/)?\.?((ba|da)?sh|ls|ps|top|cat|ssh|su|sudo|login|passwd)$'
    program:
        TargetType: [elf, pe]
    script:
        Content|startswith: '#!'
    installed:
        TargetFilename|re: '^/(usr|etc|opt|s?bin|lib)/'
    folder:
        Action: create_folder
        TargetFilename|re: '/(\.{3,} *|\.{1,2} +)/?$|^(/var/tmp|/dev/shm)/\.(X11|ICE|font|XIM)-unix'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: ((name and (program or script) and not installed) or folder) and not package_manager
