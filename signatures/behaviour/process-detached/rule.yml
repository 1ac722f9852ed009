title: Detaches a process from its parent
description: >
    Started a program in a session of its own, so that it leaves the process tree.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1036.009]
falsepositives:
    - A script that starts a server.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [setsid, daemonize, disown]
    daemon:
        Program: start-stop-daemon
        Args|re: '(^| )(-b|--background)'
    condition: tool or daemon
