title: Asks who is logged on
description: >
    Ran a tool that names the current user or the sessions on the machine.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1033]
falsepositives:
    - An installer, or an administrator's script.
logsource: {product: windows, category: process_creation}
detection:
    tool:
        Program: [whoami, quser, qwinsta]
    query:
        Program: query
        Args|startswith: [user, session]
    condition: tool or query
