title: Mounts something over a process
description: >
    Covered a process's folder in /proc with a mount, so that ps no longer shows it.
author: Vivarium
level: high
tags: [attack.stealth, attack.t1564.013]
falsepositives:
    - None is known.
logsource: {product: linux, category: process_creation}
detection:
    cover:
        Program: mount
        Args|re: ' /proc/(\d+|\$\S+)/?( |$)'
    condition: cover
