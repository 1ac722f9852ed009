title: Runs a tool that guesses logins
description: >
    Started a program that tries many passwords against a service.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1110]
falsepositives:
    - A penetration test.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [hydra, medusa, ncrack, patator, crowbar, brutespray, sucrack]
    spray:
        Program: kerbrute
        Args|contains: [passwordspray, brute]
    scripts:
        Program: nmap
        Args|contains: '-brute'
    help:
        Args: ['--version', '--help', '-h']
    condition: (tool or spray or scripts) and not help
