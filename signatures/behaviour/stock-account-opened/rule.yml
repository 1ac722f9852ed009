title: Opens a built-in account for logging in
description: >
    Unlocked root, nobody or another account that comes with the system, or gave it a shell or a password.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1078.001]
falsepositives:
    - A script that prepares a test machine.
logsource: {product: linux, category: process_creation}
detection:
    unlock:
        Program: passwd
        Args|re: '(^| )(-u|-d|--unlock|--delete) '
    modify:
        Program: usermod
        Args|re: '(^| )(-U|--unlock|-p|--password) '
    shell:
        Program: [usermod, chsh]
        Args|re: '(-s|--shell)[ =]\S*/(ba|da)?sh\b'
        CommandLine|re: ' (nobody|daemon|bin|sys|games|lp|www-data|guest)( |$)'
    stock:
        Args|re: '(^| )(root|nobody|daemon|bin|sys|games|lp|www-data|guest)( |$)'
    condition: (unlock or modify or shell) and stock
