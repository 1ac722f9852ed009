title: Reads another process's memory
description: >
    Opened the memory of a process through /proc, or ran a tool that dumps it.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1003.007]
falsepositives:
    - A debugger, or a crash reporter.
logsource: {product: linux, category: file_access}
detection:
    memory:
        Action: read
        TargetFilename|re: '^/proc/\d+/(task/\d+/)?mem$'
    debugger:
        Program: [gdb, strace, lldb]
    condition: memory and not debugger
---
title: Reads another process's memory
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [gcore, procdump, mimipenguin, mimipenguin.sh, mimipenguin.py]
    condition: tool
