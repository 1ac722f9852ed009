title: Reaches into another process
description: >
    Attached to another process or opened its memory, which allows reading its secrets or injecting code.
author: Vivarium
level: medium
tags: [attack.privilege-escalation, attack.t1055]
falsepositives:
    - A debugger or a profiler.
logsource: {product: linux, category: process_access}
detection:
    attach:
        Action: attach
    own_child:
        Foreign: false
        Image: [/usr/bin/strace, /usr/bin/gdb, /usr/bin/ltrace]
    # A compiled program that was submitted with arguments is taken to do what they say.
    asked:
        ImageOrigin: sample
        Args|re: '.'
        Foreign: false
    condition: attach and not (own_child or asked)
