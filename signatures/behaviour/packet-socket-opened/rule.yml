title: Opens a raw or packet socket
description: >
    Asked for a socket beneath TCP and UDP, with which a program can make or read packets.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1040, attack.t1095]
falsepositives:
    - Any network diagnostic tool.
logsource: {product: linux, category: network_connection}
detection:
    socket:
        Action: open
        Protocol: [raw, packet]
    condition: socket
