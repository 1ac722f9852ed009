title: Opens a raw socket
description: >
    Asked for a socket that sends and receives packets of its own making, beneath TCP and UDP.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1095]
falsepositives:
    - A network diagnostic tool.
logsource: {product: linux, category: network_connection}
detection:
    raw:
        Action: open
        Protocol: raw
    ping:
        Image: /usr/bin/ping
    diagnostic:
        ImageOrigin: guest
        Program: [ping, ping6, traceroute, traceroute6, arping, udhcpc, iptables, ip6tables]
    # A compiled program that was submitted with arguments is taken to do what they say.
    asked:
        ImageOrigin: sample
        Args|re: '.'
    condition: raw and not (ping or diagnostic or asked)
