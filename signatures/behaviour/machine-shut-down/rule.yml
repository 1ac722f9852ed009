title: Shuts down or restarts the machine
description: >
    Asked for a reboot or a power-off.
author: Vivarium
level: low
tags: [attack.impact, attack.t1529]
falsepositives:
    - An installer that needs a restart.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [reboot, poweroff, halt, shutdown]
    manager:
        Program: systemctl
        Args|re: '(^| )(reboot|poweroff|halt|kexec)( |$)'
    level:
        Program: [init, telinit]
        Args|re: '^[06]$'
    other:
        Args|re: '^(-c|--help|--show)$'
    condition: (tool or manager or level) and not other
