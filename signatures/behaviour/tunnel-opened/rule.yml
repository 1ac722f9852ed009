title: Opens a way in through a tunnel
description: >
    Started a tunnelling tool or a reverse SSH forward, or looked up a service that lets outsiders reach a machine
    behind a firewall.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1572]
falsepositives:
    - A developer who shows a local server, or remote support.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [ngrok, chisel, frpc, gost, iodine, dnscat, dnscat2, dns2tcpc, ligolo, ligolo-agent, gs-netcat,
            gsocket, wstunnel, rathole, bore, revsocks, localtunnel]
    cloudflare:
        Program: cloudflared
        Args|contains: tunnel
    reverse:
        Program: [ssh, autossh, plink, sshpass]
        Args|re: '(^| )-[fNqCnTg46v]*R ?"?[\d$*\[l][^ ]*( |$)'
    help:
        Args: ['--version', version, '--help', '-h']
    condition: (tool or cloudflare or reverse) and not help
---
title: Opens a way in through a tunnel
logsource: {product: linux, category: dns_query}
detection:
    service:
        QueryName|re:
            - '(?i)(^|\.)(ngrok(-free|-agent)?|trycloudflare|argotunnel|serveo|pagekite|pinggy|localtunnel|gsocket)\.'
            - '(?i)(^|\.)(localhost\.run|loca\.lt|bore\.pub|portmap\.(io|host))\.?$'
    condition: service
