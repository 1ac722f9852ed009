title: Schedules a command with systemd-run
description: >
    Made a timer that leaves no unit file on the disk.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1053.006]
falsepositives:
    - An administrator who defers a task.
logsource: {product: linux, category: process_creation}
detection:
    timer:
        Program: systemd-run
        Args|re: '(^| )--(on-|timer-property)'
    condition: timer
