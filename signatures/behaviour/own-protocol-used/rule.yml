title: Sends data over a bare connection
description: >
    Sent data over TCP or UDP in no known protocol, or pinged with a content of its choosing.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1095]
falsepositives:
    - Clients of databases, metrics and games.
logsource: {product: linux, category: network_flow}
detection:
    bare:
        Protocol: [tcp, udp]
        Service: null
        Sent|gt: 0
    local:
        DestinationIp: ['127.*', '::1']
    condition: bare and not local
---
title: Sends data over a bare connection
logsource: {product: linux, category: process_creation}
detection:
    ping:
        Program: [ping, ping6]
        Args|re: '(^| )-p ?[0-9a-fA-F$"]'
    tool:
        Program: [icmpsh, icmpdoor, ptunnel, ptunnel-ng, icmptunnel, pingtunnel]
    condition: ping or tool
