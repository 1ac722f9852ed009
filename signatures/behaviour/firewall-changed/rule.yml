title: Changes the firewall's rules
description: >
    Added, removed or flushed the firewall's rules.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1686]
falsepositives:
    - A script that sets up a server.
logsource: {product: linux, category: process_creation}
detection:
    iptables:
        Program: [iptables, ip6tables, iptables-nft, iptables-legacy]
        Args|re: '(^| )(-[AIDRPF]|--flush|--append|--insert|--delete|--policy)( |$)'
    restore:
        Program: [iptables-restore, ip6tables-restore]
    nft:
        Program: nft
        Args|re: '(^| )(add|insert|delete|flush|-f) '
    ufw:
        Program: ufw
        Args|re: '(^| )(allow|deny|reject|delete|prepend|insert|reset)( |$)'
    firewalld:
        Program: firewall-cmd
        Args|re: '--(add|remove|set)-'
    condition: iptables or restore or nft or ufw or firewalld
---
title: Changes the firewall's rules
logsource: {product: linux, category: file_event}
detection:
    rules:
        TargetFilename: ['/etc/ufw/?*', /etc/default/ufw, '/etc/iptables/?*', /etc/nftables.conf,
            /etc/sysconfig/iptables, '/etc/firewalld/?*']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: rules and not package_manager
