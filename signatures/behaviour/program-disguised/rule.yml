title: Runs a program named like a part of the system
description: >
    Executed a file of its own making that is named like a kernel thread, or like a system daemon while outside the
    system's folders.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036.005]
falsepositives:
    - A build that tests such a daemon.
logsource: {product: linux, category: file_access}
detection:
    dropped:
        Action: execute
        TargetOrigin: [written, downloaded]
    kernel_thread:
        TargetFilename|re: '/[.\[]?(kworker|kthreadd|ksoftirqd|kswapd|kdevtmpfs|khugepaged|kauditd|rcu_)[^/]*$'
    daemon:
        TargetFilename|re:
            - '/\.?(sshd|crond?|systemd(-(journald|logind|udevd|networkd|resolved))?|r?syslogd|dbus-daemon|udevd|a?getty)$'
    installed:
        TargetFilename|startswith: [/usr/, /etc/]
    condition: dropped and (kernel_thread or (daemon and not installed))
