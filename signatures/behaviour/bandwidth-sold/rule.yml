title: Sells the machine's bandwidth
description: >
    Started a client that rents out the connection as a proxy.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1496.002]
falsepositives:
    - An owner who signed up for such a service.
logsource: {product: linux, category: process_creation}
detection:
    client:
        Program: ['honeygain*', 'earnapp*', 'traffmonetizer*', pawns-cli, 'peer2profit*', p2pclient, 'packetstream*',
            psclient, 'repocket*']
    container:
        Program: [docker, podman]
        Args|re: 'run .*(honeygain|earnapp|traffmonetizer|pawns-cli|peer2profit|packetstream|repocket)'
    condition: client or container
