title: Deletes a whole tree of the system
description: >
    Ran rm over the root, the home folders or another top folder.
author: Vivarium
level: high
tags: [attack.impact, attack.t1485]
falsepositives:
    - A script with an empty variable in a path.
logsource: {product: linux, category: process_creation}
detection:
    tree:
        Program: rm
        Args|re:
            - '(^| )(-[a-zA-Z]*[rR]|--recursive).* /((home|root|etc|boot|usr|bin|lib|var|srv)/?)?\*?( |$)'
            - '--no-preserve-root'
    condition: tree
