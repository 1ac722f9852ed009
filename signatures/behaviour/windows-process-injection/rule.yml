title: Reaches into another process
description: >
    Wrote into the memory of another process, or started or redirected a thread there.
author: Vivarium
level: high
tags: [attack.stealth, attack.t1055]
falsepositives:
    - A debugger, or a tool that hooks other programs to add to them.
logsource: {product: windows, category: process_access}
detection:
    reaching:
        Action: [write, map, thread, redirect]
    condition: reaching
