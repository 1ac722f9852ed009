title: Listens for connections from the network
description: >
    Opened a TCP port that other machines can reach, as a backdoor does.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1571]
falsepositives:
    - Any server.
logsource: {category: network_connection}
detection:
    listen:
        Action: listen
        Protocol: tcp
    loopback:
        DestinationIp: ['127.*', '::1']
    condition: listen and not loopback
