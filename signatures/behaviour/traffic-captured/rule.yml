title: Listens to the traffic of the network
description: >
    Asked for a packet socket, which can read other programs' traffic, or started a program that captures packets.
author: Vivarium
level: medium
tags: [attack.discovery, attack.t1040]
falsepositives:
    - A network diagnostic tool or a DHCP client.
logsource: {product: linux, category: network_connection}
detection:
    packet:
        Action: open
        Protocol: packet
    network_set_up:
        ImageOrigin: guest
        Program: [dhclient, udhcpc, dhcpcd, arping, systemd-networkd]
    # A compiled program that was submitted with arguments is taken to do what they say.
    asked:
        ImageOrigin: sample
        Args|re: '.'
    condition: packet and not (network_set_up or asked)
---
title: Listens to the traffic of the network
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [tcpdump, tshark, dumpcap, ngrep, tcpflow, dsniff, netsniff-ng]
    no_capture:
        Args|re: '(^| )(-n*r|-D|-h|--version|--help)( |$)'
    condition: tool and not no_capture
