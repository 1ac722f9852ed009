title: Stores data in an extended attribute
description: >
    Put a value in a file's extended attributes, where listings do not show it.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1564.014]
falsepositives:
    - A tool that tags files.
logsource: {product: linux, category: process_creation}
detection:
    set:
        Program: setfattr
        Args|re: '(-n ?|--name[ =])(user|trusted)\.'
    attr:
        Program: [attr, xattr]
        Args|re: '(^| )-[sw] '
    inline:
        Program: [python, 'python3*']
        Args|re: 'setxattr\('
    condition: set or attr or inline
