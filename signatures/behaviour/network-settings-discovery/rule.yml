title: Asks about the network's set-up
description: >
    Asked for the addresses, interfaces, routes, name servers or firewall rules of the machine.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1016]
falsepositives:
    - Administration and inventory scripts.
logsource: {product: linux, category: process_creation}
detection:
    ip:
        Program: ip
        Args|re: '^(-\S+ )*(a|ad|add|addr|address|l|li|link|r|ro|route|rule|n|neigh|neighbou?r|maddr|tunnel|netns)( (s|sh|show|list|ls|get)\b.*)?$'
    older:
        Program: [ifconfig, route, ethtool, arp, brctl, dnsdomainname]
        Args|re: '^(-\w+ ?)*\S*$'
    routes:
        Program: netstat
        Args|re: '(^| )-[a-z]*[ri]'
    own_address:
        Program: hostname
        Args|re: '(^| )(-[iI]|--(all-)?ip-address)'
    managers:
        Program: [nmcli, networkctl, resolvectl, systemd-resolve, wicked]
        Args|re: '^$|\b(show|status|list)\b'
    firewall:
        Program: [iptables, ip6tables, 'ip*tables-nft', 'ip*tables-legacy', nft, ufw, firewall-cmd]
        Args|re: '(^| )(-[nv]*[LS][nv]*|--list\S*|list|status)( |$)'
    saved_firewall:
        Program: 'ip*tables*-save'
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: [/etc/resolv.conf, /etc/network/interfaces, /etc/netplan, /etc/sysconfig/network]
    condition: ip or older or routes or own_address or managers or firewall or saved_firewall or files
---
title: Asks about the network's set-up
logsource: {product: linux, category: file_access}
detection:
    kernel:
        TargetFilename|re:
            - '^/proc/(\d+/)?net/(route|ipv6_route|dev|if_inet6|fib_trie)$'
            - '^/sys/.*/net/[^/]+/address$'
            - '^/sys/class/net/?$'
    systemd:
        Image|re: '^/usr/(lib/systemd/|bin/(systemctl|journalctl|loginctl|udevadm|systemd-))'
    condition: kernel and not systemd
---
title: Asks about the network's set-up
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: ['/etc/network/interfaces*', '/etc/netplan/*', '/etc/systemd/network/*',
            '/etc/sysconfig/network*', '/var/lib/dhcp/*', '/etc/iptables/*', /etc/nftables.conf, '/etc/ufw/*.rules']
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
---
title: Asks about the network's set-up
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/resolv.conf, '/run/systemd/resolve/*resolv.conf']
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc]
    condition: file and reader
