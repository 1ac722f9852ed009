title: Looks for other machines
description: >
    Read the table of neighbours or gateways, the hosts file or SSH's known hosts, or pinged or swept the local network.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1018]
falsepositives:
    - Administration and inventory scripts.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [arp, arp-scan, arping, netdiscover, fping, nbtscan, nmblookup, avahi-browse, ruptime]
    neighbours:
        Program: ip
        Args|re: '^(-\S+ )*(n|ne|neigh|neighbou?r|tcp_?metrics|r|ro|route)( (s|show|list)\b.*)?$'
    sweep:
        Program: nmap
        Args|re: '(^| )-s[nPL]( |$)'
    broadcast:
        Program: ping
        Args|re: '(^| )-b '
    names:
        Program: getent
        Args|re: '^a?hosts$'
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: /etc/hosts
    zone:
        Program: [dig, host]
        Args|re:
            - '(?i)\baxfr\b'
            - '^-l '
    nearby:
        Program: [ping, ping6]
        Args|re: '(^| )(10\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+|ff02::1'
    gateways:
        Program: netstat
        Args|re: '^-[a-z]*r'
    directory:
        Program: ldapsearch
        Args|re: '(?i)object(class|category)=(computer|iphost)|ou=(computers|hosts)'
    condition: tool or neighbours or sweep or broadcast or names or files or zone or nearby or gateways or directory
---
title: Looks for other machines
logsource: {product: linux, category: file_access}
detection:
    neighbours:
        TargetFilename: '/proc/*net/arp'
    known:
        TargetFilename|endswith: [/.ssh/known_hosts, /.ssh/config, /etc/ssh/ssh_known_hosts, /etc/ansible/hosts]
    ssh:
        Program: [ssh, scp, sftp, ssh-keygen]
    condition: (neighbours or known) and not ssh
---
title: Looks for other machines
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/hosts, /etc/hosts.equiv, /etc/hosts.allow, /etc/ethers]
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc]
    condition: file and reader
