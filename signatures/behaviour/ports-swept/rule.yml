title: Tries many ports
description: >
    Tried to connect to ten or more ports of one address within a minute, which may be the machine's own.
author: Vivarium
level: low
tags: [attack.discovery, attack.t1046]
falsepositives:
    - A health check of many services, or a search for a free port.
correlation:
    type: value_count
    rules: [tried]
    group-by: [DestinationIp]
    timespan: 1m
    condition: {gte: 10, field: DestinationPort}
---
title: Tries many ports
name: tried
logsource: {product: linux, category: network_connection}
detection:
    tried:
        Action: connect
        Protocol: tcp
    condition: tried
