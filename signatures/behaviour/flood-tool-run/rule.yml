title: Floods a host with packets
description: >
    Ran a tool with its option for sending as fast as it can.
author: Vivarium
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives:
    - A load test of one's own network.
logsource: {product: linux, category: process_creation}
detection:
    hping:
        Program: [hping, hping3, t50]
        Args|re: '--flood|--faster|-i u\d'
    ping:
        Program: [ping, ping6]
        Args|re: '(^| )-f( |$)'
    nping:
        Program: nping
        Args|re: '--rate[ =]\d{4}'
    condition: hping or ping or nping
