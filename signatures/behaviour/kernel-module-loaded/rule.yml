title: Loads a kernel module
description: >
    Asked the kernel to load code, other than through modprobe from the system's own modules. Rootkits enter this
    way.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1547.006]
falsepositives:
    - An installer of a driver.
logsource: {product: linux, category: driver_load}
detection:
    load:
        Name|exists: true
    installed_module:
        Image: /usr/bin/kmod
        CommandLine|re: '^(\S*/)?modprobe [^/]*$'
    condition: load and not installed_module
---
title: Loads a kernel module
logsource: {product: linux, category: process_creation}
detection:
    insmod:
        Program: insmod
        Args|re: '^(-f )?[^-]'
    condition: insmod
