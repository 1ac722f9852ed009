title: Has another program act through D-Bus
description: >
    Called a method of another process over the message bus.
author: Vivarium
level: informational
tags: [attack.execution, attack.t1559]
falsepositives:
    - A script that talks to the desktop or to systemd.
logsource: {product: linux, category: process_creation}
detection:
    call:
        Program: [busctl, gdbus]
        Args|re: '(^| )call '
    send:
        Program: dbus-send
        Args|re: '--dest'
    qt:
        Program: qdbus
        Args|re: '.'
    condition: call or send or qt
