title: Asks about the machine and its user
description: >
    Ran a program that reports the system, the account, the processes or the network set-up.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1082, attack.t1033, attack.t1057]
falsepositives:
    - Most installers and administration scripts.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Image|re: '^/usr/s?bin/(uname|hostname|hostnamectl|whoami|id|who|w|last|lscpu|ps|ss|ip|ifconfig|netstat)$'
    condition: tool
