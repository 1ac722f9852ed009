title: Lifts a file's protection
description: >
    Cleared the immutable attribute, or let everyone write to a file.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1222.002]
falsepositives:
    - A careless installer.
logsource: {product: linux, category: process_creation}
detection:
    chattr:
        Program: chattr
        Args|re: '(^| )-[a-zA-Z]*[ia]\w* '
    chmod:
        Program: chmod
        Args|re: '(^| )(0?(777|666)|(a|o|ugo)\+r?wx?) '
    condition: chattr or chmod
