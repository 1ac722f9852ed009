title: Looks for other machines
description: >
    Read the table of neighbours, the hosts file or SSH's known hosts, or swept the local network.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1018]
falsepositives:
    - Administration and inventory scripts.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [arp, arp-scan, arping, netdiscover, fping, nbtscan, nmblookup, avahi-browse]
    neighbours:
        Program: ip
        Args|re: '^(-\S+ )*(n|neigh|neighbou?r)( (s|show|list)\b.*)?$'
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
    condition: tool or neighbours or sweep or broadcast or names or files or zone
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
