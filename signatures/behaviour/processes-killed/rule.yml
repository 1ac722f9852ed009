title: Kills processes that are not its own
description: >
    Tried to end or freeze a process that it had not started.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1489]
falsepositives:
    - A script that restarts a service by signal.
logsource: {product: linux, category: process_signal}
detection:
    kill:
        Foreign: true
        Signal: [9, 15, 19]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    service_tool:
        Program: start-stop-daemon
    condition: kill and not (package_script or service_tool)
