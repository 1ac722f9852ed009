title: Acts as another local account
description: >
    Ran a command as another user through su, runuser or sudo.
author: Vivarium
level: informational
tags: [attack.privilege-escalation, attack.t1078.003]
falsepositives:
    - A script that works as a service's account.
logsource: {product: linux, category: process_creation}
detection:
    switch:
        Program: [su, runuser]
    sudo:
        Program: [sudo, doas]
        Args|re: '^(-\S+ )*(-[a-zA-Z]*u|--user)[ =]'
    condition: switch or sudo
