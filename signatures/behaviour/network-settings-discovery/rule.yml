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
        Args|re: '^(-\S+ )*(a|addr|address|l|link|r|ro|route|rule)( (s|sh|show|list|ls|get)\b.*)?$'
    older:
        Program: [ifconfig, route, ethtool]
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
        Program: [iptables, ip6tables, nft, ufw, firewall-cmd]
        Args|re: '(^| )(-[nv]*[LS][nv]*|--list\S*|list|status)( |$)'
    saved_firewall:
        Program: [iptables-save, ip6tables-save]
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
