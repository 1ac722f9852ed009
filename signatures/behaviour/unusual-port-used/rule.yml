title: Uses a protocol on a port that is not its own
description: >
    Spoke HTTP, TLS or SSH on an unusual port, or connected to a port that remote shells favour.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1571]
falsepositives:
    - Development servers and services behind a port forward.
logsource: {product: linux, category: network_flow}
detection:
    known:
        Service: [http, tls, ssh]
    usual:
        DestinationPort: [21, 22, 25, 80, 443, 465, 587, 636, 853, 990, 993, 995, 2222, 2376, 3000, 3128, 5000, 6443,
            6697, 8000, 8080, 8443, 8883, 9090, 9200]
    favoured:
        Protocol: tcp
        DestinationPort: [1337, 4443, 4444, 4445, 5555, 6666, 12345, 31337]
    local:
        DestinationIp: ['127.*', '::1']
    condition: (known and not usual or favoured) and not local
