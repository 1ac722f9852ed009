title: Cuts a payload out of its own file
description: >
    Read the sample from an offset, as scripts do that carry a program or an archive at their end.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1027.009]
falsepositives:
    - A self-extracting installer.
logsource: {product: linux, category: file_access}
detection:
    own:
        Action: read
        TargetOrigin: sample
        Program: [tail, dd, sed]
        Args|re:
            - '(^| )(-[nc] ?)?\+\d'
            - 'skip='
            - '1,/.*/ ?d'
    condition: own
