title: Sends traffic through a proxy
description: >
    Named a proxy for its connections, or set up a relay from one port to another.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1090]
falsepositives:
    - Networks that require a proxy.
logsource: {product: linux, category: process_creation}
detection:
    wrapper:
        Program: [proxychains, proxychains4, tsocks, redsocks, microsocks, '3proxy', rinetd, redir]
    curl:
        Program: curl
        Args|re: '(^| )(-x|--proxy|--preproxy|--socks\S+) '
    netcat:
        Program: [nc, ncat]
        Args|re: '(^| )(-x|--proxy) '
    jump:
        Program: ssh
        Args|re:
            - '(^| )-J |Proxy(Jump|Command)'
            - '(^| )-[fNqCnT]*D ?[\d$]'
    relay:
        Program: socat
        Args|re: '(?i)(tcp|udp)[46]?-l(isten)?:.* (tcp|udp|socks4a?)[46]?(-connect)?:'
    variable:
        Program: export
        Args|re: '(?i)^(https?|all)_proxy=\S'
    condition: wrapper or curl or netcat or jump or relay or variable
---
title: Sends traffic through a proxy
logsource: {product: linux, category: http_request}
detection:
    tunnel:
        Method: CONNECT
    condition: tunnel
