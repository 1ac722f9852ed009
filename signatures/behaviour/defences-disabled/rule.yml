title: Turns off a firewall, logging or a security tool
description: >
    Ran a command, or wrote a setting, that stops a firewall, an audit service or a kernel protection.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1685, attack.t1686]
falsepositives:
    - A script that resets a firewall before it loads new rules.
logsource: {product: linux, category: process_creation}
detection:
    command:
        CommandLine|re:
            - '(^|sudo |-c |[;&|] ?)(\S*/)?(ip6?tables (-t \w+ )?(-F|--flush)|nft flush ruleset|ufw disable|setenforce 0|aa-teardown|auditctl (-D|-e ?0))\b'
            - '\b(systemctl (-\S+ )*(stop|disable|mask|kill)|pkill|killall) (\S+ )*(ufw|firewalld|iptables|nftables|apparmor|auditd|r?syslogd?|systemd-journald|fail2ban|clamav|clamd|osqueryd|falco|wazuh)\b'
            - '\bservice (ufw|firewalld|iptables|nftables|apparmor|auditd|r?syslogd?|systemd-journald|fail2ban|clamav|clamd|osqueryd|falco|wazuh) stop'
    condition: command
---
title: Turns off a firewall, logging or a security tool
logsource: {product: linux, category: file_event}
detection:
    setting:
        TargetFilename:
            - /etc/selinux/config
            - /sys/fs/selinux/enforce
            - /proc/sys/kernel/randomize_va_space
            - /proc/sys/kernel/yama/ptrace_scope
            - /etc/apparmor.d/disable/*
    condition: setting
