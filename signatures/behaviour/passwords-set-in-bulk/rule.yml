title: Sets passwords from a script
description: >
    Ran the program that sets accounts' passwords from its input.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1098]
falsepositives:
    - A script that provisions an account.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [chpasswd, chgpasswd]
    condition: tool
