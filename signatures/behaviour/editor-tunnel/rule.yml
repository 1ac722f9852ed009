title: Opens an editor's remote tunnel
description: >
    Started a code editor as a tunnel, which gives whoever signs in a shell on the machine.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1219.001]
falsepositives:
    - A developer who works remotely.
logsource: {product: linux, category: process_creation}
detection:
    editor:
        Program: [code, code-insiders, code-server, codium, cursor, code-tunnel]
        Args|re: '^tunnel\b'
    tool:
        Program: devtunnel
        Args|re: '^host\b'
    condition: editor or tool
---
title: Opens an editor's remote tunnel
logsource: {product: linux, category: dns_query}
detection:
    service:
        QueryName|contains: [.tunnels.api.visualstudio., .devtunnels.]
    condition: service
