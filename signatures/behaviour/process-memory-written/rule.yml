title: Opens a process's memory for writing
description: >
    Opened /proc/PID/mem for writing, through which code can be put into a running process.
author: Vivarium
level: medium
tags: [attack.privilege-escalation, attack.t1055.009]
falsepositives:
    - A debugger.
logsource: {product: linux, category: file_event}
detection:
    memory:
        TargetFilename|re: '^/proc/(\d+|self)/(task/\d+/)?mem$'
    debugger:
        Program: [gdb, 'lldb*']
    condition: memory and not debugger
