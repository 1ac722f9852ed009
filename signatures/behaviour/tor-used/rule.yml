title: Reaches for the Tor network
description: >
    Started Tor or a like program, used its local port, or named a hidden service.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1090.003]
falsepositives:
    - Privacy tools.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [tor, torsocks, torify, i2pd, obfs4proxy, snowflake-client]
    address:
        Program: [curl, wget, nc, ncat, ssh, socat]
        Args|re:
            - '\w\.(onion|i2p)\b'
            - '(127\.0\.0\.1|localhost):9[01]50\b'
    help:
        Args: ['--version', '--help']
    condition: (tool or address) and not help
---
title: Reaches for the Tor network
logsource: {product: linux, category: dns_query}
detection:
    hidden:
        QueryName|re: '(?i)\.(onion|i2p|tor2web)(\.|$)'
    condition: hidden
---
title: Reaches for the Tor network
logsource: {product: linux, category: network_connection}
detection:
    port:
        Action: connect
        DestinationIp: ['127.0.0.1', '::1']
        DestinationPort: [9050, 9150]
    condition: port
