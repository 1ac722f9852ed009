title: Turns off logging or a security tool
description: >
    Ran a command, sent a signal or wrote a setting that stops a security agent, the system log or a kernel protection.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - A script that prepares a test machine.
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
        Args|re:
            - '(^|[ /])(apparmor|fail2ban|clam|osquery|falco|wazuh|ossec|falcon|cbagent|cbdaemon|mdatp|sophos)'
            - '(^|[ /])(aegis|aliyun|AliYunDun|YDService|cloudmonitor|elastic-agent|[a-z]+beat\b|splunk|snort|suricata)'
            - '(^|[ /])(sentinelone|sysmon|r?syslog|systemd-journal|nxlog|crowdstrike|ds_agent|kesl|wdavdaemon|tripwire)'
    selinux:
        Program: setenforce
        Args|re: '(?i)^(0|permissive)'
    apparmor:
        Program: [aa-teardown, aa-disable, aa-complain]
    profile:
        Program: apparmor_parser
        Args|re: '(^| )(-R|--remove) '
    defender:
        Program: mdatp
        Args|re: 'disabled|exclusion .*add'
    kernel:
        Program: sysctl
        Args|re: '(randomize_va_space|ptrace_scope|kptr_restrict|dmesg_restrict) ?= ?0'
    init_script:
        CommandLine|re: '/init\.d/(apparmor|fail2ban|clamav|osquery|falco|wazuh|ossec|mdatp|r?syslog|systemd-journald)\S* stop'
    removal:
        Program: [dpkg, rpm, snap, apk, rc-update]
        Args|re: '^(-[rPe]|--remove|--purge|--erase|remove|del) (\S+ )*(apparmor|fail2ban|clamav|osquery|falco|wazuh|ossec|mdatp|r?syslog|systemd-journald)'
    selinux_setting:
        Program: [sed, perl]
        Args|re: 'SELINUX=(disabled|permissive)\W* /etc/(selinux/config|sysconfig/selinux)'
    condition: (((manager and stop) or killer) and target and not reload) or selinux or apparmor or profile
        or defender or kernel or init_script or removal or selinux_setting
---
title: Turns off logging or a security tool
logsource: {product: linux, category: file_event}
detection:
    setting:
        TargetFilename: [/etc/selinux/config, /etc/sysconfig/selinux, /sys/fs/selinux/enforce,
            /proc/sys/kernel/randomize_va_space, /proc/sys/kernel/yama/ptrace_scope, '/etc/apparmor.d/disable/*',
            /sys/kernel/security/apparmor/.remove]
    silence:
        TargetFilename: [/etc/rsyslog.conf, '/etc/rsyslog.d/*', '/etc/systemd/journald.conf*']
        Content|re: '(?m)^(Storage=none|\*\.\*\s+(stop|~|/dev/null))'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: (setting or silence) and not (package_manager or package_script)
---
title: Turns off logging or a security tool
logsource: {product: linux, category: file_event}
detection:
    masked:
        Action: link
        SourceFilename: /dev/null
        TargetFilename|re: '/systemd/system/(apparmor|fail2ban|clamav|osquery|falco|wazuh|ossec|mdatp|r?syslog|systemd-journald)[^/]*$'
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: masked and not package_script
---
title: Turns off logging or a security tool
logsource: {product: linux, category: process_signal}
detection:
    ended:
        Foreign: true
        Signal: [2, 3, 9, 15, 19]
        TargetName|re: '^(systemd-journal|r?syslog|fail2ban|clamd|osquery|falco|wazuh|ossec|wdavdaemon|cbagent)'
    condition: ended
