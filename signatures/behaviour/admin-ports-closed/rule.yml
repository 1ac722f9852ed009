title: Shuts others out of telnet and like ports
description: >
    Dropped traffic to the ports by which bots and miners enter, as they do once inside.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1668]
falsepositives:
    - A script that hardens a device.
logsource: {product: linux, category: process_creation}
detection:
    drop:
        Program: [iptables, ip6tables, iptables-nft, iptables-legacy]
        Args|re: '--(dport|destination-port) (23|2323|7547|5555|37215|52869|2375) .*-j (DROP|REJECT)'
    condition: drop
