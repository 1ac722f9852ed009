title: Checks for a debugger
description: >
    Asked to be traced by its parent, which fails under a debugger and keeps one from attaching later, or
    searched its status for a tracer.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1622]
falsepositives:
    - A debugger starting the program that it will debug.
logsource: {product: linux, category: process_access}
detection:
    trace_self:
        Action: trace_self
    debugger:
        Image: [/usr/bin/strace, /usr/bin/gdb]
    condition: trace_self and not debugger
---
title: Checks for a debugger
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [grep, egrep, awk, gawk, sed]
        Args|contains: TracerPid
    condition: search
