title: Locks or deletes an account
description: >
    Deleted an account, locked it or let it expire.
author: Vivarium
level: low
tags: [attack.impact, attack.t1531]
falsepositives:
    - An uninstaller, or a script for staff who leave.
logsource: {product: linux, category: process_creation}
detection:
    delete:
        Program: [userdel, deluser]
        Args|re: '(^| )[^- ]'
    lock:
        Program: passwd
        Args|re: '(^| )(-l|--lock) '
    modify:
        Program: usermod
        Args|re: '(^| )(-L|--lock|-e 1|--expiredate 1) '
    expire:
        Program: chage
        Args|re: '-E ?0'
    condition: delete or lock or modify or expire
