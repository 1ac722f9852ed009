title: Opens a raw or packet socket
description: >
    Asked for a socket that can read other programs' traffic or send forged packets.
author: Vivarium
level: medium
tags: [attack.discovery, attack.t1040, attack.t1095]
falsepositives:
    - A network diagnostic tool or a DHCP client.
logsource: {product: linux, category: network_connection}
detection:
    raw:
        Action: open
        Protocol: [raw, packet]
    ping:
        Image: /usr/bin/ping
    condition: raw and not ping
