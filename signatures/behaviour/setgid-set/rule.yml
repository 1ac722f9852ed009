title: Sets the setgid bit or a capability
description: >
    Marked a file to run with its group's rights or a capability, or a folder to pass its group on, or asked chmod for a
    setuid or setgid bit.
author: Vivarium
level: informational
tags: [attack.privilege-escalation, attack.t1548.001]
falsepositives:
    - A folder that a team shares.
logsource: {product: linux, category: file_change}
detection:
    setgid:
        Mode|re: '^[2367][0-7]{3}$'
    condition: setgid
---
title: Sets the setgid bit or a capability
logsource: {product: linux, category: process_creation}
detection:
    capability:
        Program: setcap
        Args|re: '[=+]'
    # A missing file leaves no event.
    asked:
        Program: chmod
        Args|re: '(^|[ ,])([ugoa]*[+=][rwxX]*s[rwx]*|0?[2-7][0-7]{3})[ ,]'
    condition: capability or asked
