title: Gives a process a false name
description: >
    Started a program under the name of a kernel thread or a daemon that it is not, or wrote its own process's name.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036.011, attack.t1036.004]
falsepositives:
    - A server that labels its workers.
logsource: {product: linux, category: process_creation}
detection:
    kernel_thread:
        CommandLine|re:
            - '^\[[a-z][\w/:.-]+\]'
            - '^\[?(kworker|kthreadd|ksoftirqd|kswapd|kdevtmpfs|khugepaged|kauditd|rcu_)'
    daemon:
        CommandLine|re:
            - '^(/\S*/)?(sshd|crond?|systemd(-(journald|logind|udevd|networkd|resolved))?|r?syslogd|dbus-daemon|udevd|a?getty):?( |$)'
        Image|startswith: /
    genuine:
        Image|re:
            - '/(sshd|crond?|systemd(-(journald|logind|udevd|networkd|resolved))?|r?syslogd|dbus-daemon|udevd|a?getty|busybox|udevadm)$'
    builtin:
        Program: exec
        Args|re: '^-a .?(\[|kworker|kthreadd|ksoftirqd|kswapd|kdevtmpfs|khugepaged|kauditd|rcu_)'
    condition: kernel_thread or (daemon and not genuine) or builtin
---
title: Gives a process a false name
logsource: {product: linux, category: file_event}
detection:
    own_name:
        TargetFilename|re: '^/proc/(\d+|self)/comm$'
    condition: own_name
