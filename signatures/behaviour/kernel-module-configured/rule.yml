title: Sets a kernel module to load
description: >
    Put a module among the system's own, listed one for the boot, or loaded one with modprobe.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1547.006]
falsepositives:
    - An installer of a driver, or a script that sets up containers.
logsource: {product: linux, category: file_event}
detection:
    listed:
        TargetFilename: [/etc/modules, '*/modules-load.d/*', '/etc/sysconfig/modules/*', '/lib/modules/*.ko*',
            '/usr/lib/modules/*.ko*']
    condition: listed
---
title: Sets a kernel module to load
logsource: {product: linux, category: process_creation}
detection:
    load:
        Program: modprobe
        Args|re: '^(-[qva] )*[^-]'
    condition: load
