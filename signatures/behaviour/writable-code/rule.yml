title: Maps memory that is both writable and executable
description: >
    Asked for memory in which it can write code and then run it, as unpackers and shellcode loaders do.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1620]
falsepositives:
    - A just-in-time compiler or a foreign function interface.
logsource: {product: linux, category: executable_memory}
detection:
    writable:
        Writable: true
    regular_expressions:
        Image: [/usr/bin/grep, /usr/bin/wget, /usr/bin/less, /usr/bin/journalctl]
    condition: writable and not regular_expressions
