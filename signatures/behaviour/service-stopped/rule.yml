title: Stops a service
description: >
    Stopped or disabled a service, or ended processes by name.
author: Vivarium
level: informational
tags: [attack.impact, attack.t1489]
falsepositives:
    - An upgrade or an uninstaller.
logsource: {product: linux, category: process_creation}
detection:
    manager:
        Program: [systemctl, service, chkconfig, update-rc.d, rc-service, initctl]
        Args|re: '(^| )(stop|disable|mask|kill)( |$)'
    by_name:
        Program: [pkill, killall]
        Args|re: '(^| )[^- ]'
    condition: manager or by_name
