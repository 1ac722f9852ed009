title: Attaches a debugger to a running process
description: >
    Pointed a ptrace tool at a process that was already running.
author: Vivarium
level: low
tags: [attack.privilege-escalation, attack.t1055.008]
falsepositives:
    - A developer who looks into a hung program.
logsource: {product: linux, category: process_creation}
detection:
    attach:
        Program: [gdb, strace, ltrace, lldb]
        Args|re: '(^| )(-[a-z]*p ?|--pid[ =]|--attach[ =])[\d$]'
    condition: attach
