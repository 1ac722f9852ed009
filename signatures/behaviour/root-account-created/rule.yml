title: Creates a second account with root's id
description: >
    Added an account whose user id is 0.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1136.001]
falsepositives:
    - A rescue account on an appliance.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [useradd, adduser]
        Args|re: '(^| )(-o?u|--uid)[ =]?0( |$)'
    line:
        CommandLine|re: '\w:[^: ]*:0:0:.*(>>|tee -a) */etc/passwd'
    condition: tool or line
