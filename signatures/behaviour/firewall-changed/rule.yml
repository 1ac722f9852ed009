title: Changes the firewall's rules
description: >
    Added, removed or flushed the firewall's rules, or edited its settings.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1686]
falsepositives:
    - A script that sets up a server.
logsource: {product: linux, category: process_creation}
detection:
    iptables:
        Program: [iptables, ip6tables, 'ip*tables-nft', 'ip*tables-legacy', ebtables, arptables]
        Args|re: '(^| )(-[AIDRPFX]|--flush|--delete-chain|--replace|--append|--insert|--delete|--policy)( |$)'
    restore:
        Program: 'ip*tables*-restore'
    nft:
        Program: nft
        Args|re: '(^| )(add|insert|replace|delete|destroy|flush|-f) '
    ufw:
        Program: ufw
        Args|re: '(^| )(allow|deny|reject|delete|prepend|insert|reset|limit|logging)( |$)'
    firewalld:
        Program: [firewall-cmd, firewall-offline-cmd]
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
---
title: Changes the firewall's rules
logsource: {product: linux, category: process_creation}
detection:
    # An edit of a missing or protected file fails before it writes.
    editor:
        Program: [ed, ex, vi, vim, nano, emacs, sudoedit]
    in_place:
        Program: [sed, perl]
        Args|re: '(^| )(-[nprE]*i|--in-place)'
    remove:
        Program: [rm, unlink, shred, truncate]
    setting:
        Args|re: '/etc/(ufw|default/ufw|iptables|nftables\.conf|sysconfig/ip6?tables|firewalld)'
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: (editor or in_place or remove) and setting and not package_script
