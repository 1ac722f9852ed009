title: Checks whether it can reach the internet
description: >
    Pinged or traced the way to a host, or asked a page that exists to test a connection.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1016.001]
falsepositives:
    - Installers and monitoring that test the connection.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [ping, ping6, traceroute, traceroute6, tracepath, mtr, speedtest, speedtest-cli]
        Args|re: '\w[.:]\w'
    head:
        Program: [curl, wget]
        Args|re: '(^| )(-[sSfL]*I[sSfL]*|--head|--spider)( |$)'
    nearby:
        Args|re: '(^|[ /])(localhost|127\.|10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.)'
    condition: (tool or head) and not nearby
---
title: Checks whether it can reach the internet
logsource: {product: linux, category: http_request}
detection:
    probe:
        Url|contains: [/generate_204, /connecttest.txt, /ncsi.txt, /hotspot-detect.html, /check_network_status.txt,
            '://detectportal.', '://connectivity-check.']
    condition: probe
