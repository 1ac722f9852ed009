title: Starts a remote access program
description: >
    Started a program that lets someone elsewhere use the desktop or a terminal.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1219]
falsepositives:
    - Remote support.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [anydesk, teamviewer, teamviewerd, rustdesk, x11vnc, x0vncserver, vncserver, Xvnc, wayvnc, meshagent,
            dwagent, nxserver, tmate, upterm, ttyd, gotty]
    help:
        Args: ['--version', '--help', '-h']
    condition: tool and not help
---
title: Starts a remote access program
logsource: {product: linux, category: dns_query}
detection:
    service:
        QueryName|re: '(?i)(^|\.)(anydesk|teamviewer|rustdesk|screenconnect|dwservice|tmate)\.'
    condition: service
