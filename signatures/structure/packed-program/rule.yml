title: Is a packed program
description: >
    The program bears the marks of a packer, so its code and strings are hidden until it runs.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1027.002]
falsepositives:
    - A tool that was packed to make it smaller.
logsource: {category: file_feature}
detection:
    program:
        Kind: packed
    condition: program
