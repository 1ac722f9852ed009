title: Connects to another machine's desktop
description: >
    Started a VNC client, or spoke VNC to another machine.
author: Vivarium
level: low
tags: [attack.lateral-movement, attack.t1021.005]
falsepositives:
    - Remote support.
logsource: {product: linux, category: process_creation}
detection:
    client:
        Program: [vncviewer, xtightvncviewer, xtigervncviewer, gvncviewer, vncdo, vncdotool, vncsnapshot]
        Args|re: '\w[.:]\w'
    others:
        Program: [remmina, vinagre, krdc]
        Args|contains: 'vnc://'
    condition: client or others
---
title: Connects to another machine's desktop
logsource: {product: linux, category: network_flow}
detection:
    vnc:
        Preview|startswith: 'RFB 00'
    condition: vnc
