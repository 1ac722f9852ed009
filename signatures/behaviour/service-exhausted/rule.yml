title: Ties up a web server
description: >
    Ran a tool that holds open as many connections to a server as it can.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1499.002]
falsepositives:
    - A load test of one's own server.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: ['slowloris*', slowhttptest, 'goldeneye*', 'torshammer*', thc-ssl-dos]
        Args|re: '\w\.\w'
    condition: tool
