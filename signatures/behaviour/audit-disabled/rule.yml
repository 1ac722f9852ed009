title: Turns off the audit system
description: >
    Stopped auditd, deleted its rules or told it to record nothing.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1685.004, attack.t1685]
falsepositives:
    - A script that clears the rules before it loads new ones.
logsource: {product: linux, category: process_creation}
detection:
    manager:
        Program: [systemctl, service, chkconfig, update-rc.d, rc-service, initctl, apt, apt-get, yum, dnf, zypper]
    stop:
        Args|re: '(^| )(stop|disable|mask|kill|off|remove|purge|erase)( |$)'
    killer:
        Program: [pkill, killall]
    reload:
        Args|re: '(^| )-(s |-signal[ =])?(SIG)?(HUP|USR1|0|1)( |$)'
    target:
        Args|re: '(^|[ /])(auditd)'
    control:
        Program: auditctl
        Args|re: '(^| )(-D|-e ?0|--signal (stop|TERM)|-[aA] (never,\w+|\w+,never))( |$)'
    init_script:
        CommandLine|re: '/init\.d/(auditd)\S* stop'
    removal:
        Program: [dpkg, rpm, snap, apk, rc-update]
        Args|re: '^(-[rPe]|--remove|--purge|--erase|remove|del) (\S+ )*(auditd)'
    condition: (((manager and stop) or killer) and target and not reload) or control or init_script or removal
---
title: Turns off the audit system
logsource: {product: linux, category: file_delete}
detection:
    rules:
        TargetFilename: '/etc/audit/?*'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: rules and not package_manager
---
title: Turns off the audit system
logsource: {product: linux, category: file_event}
detection:
    silence:
        TargetFilename: '/etc/audit/?*'
        Content|re: '(?m)^(-e 0|write_logs ?= ?no|-a (never,task|task,never))'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: silence and not package_manager
---
title: Turns off the audit system
logsource: {product: linux, category: file_event}
detection:
    masked:
        Action: link
        SourceFilename: /dev/null
        TargetFilename|re: '/systemd/system/(auditd)[^/]*$'
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: masked and not package_script
---
title: Turns off the audit system
logsource: {product: linux, category: process_signal}
detection:
    ended:
        Foreign: true
        Signal: [2, 3, 9, 15, 19]
        TargetName|re: '^(auditd)'
    condition: ended
