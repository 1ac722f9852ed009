title: Strips a program of its symbols
description: >
    Removed the names that help to read a program.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1027.008]
falsepositives:
    - A build for release.
logsource: {product: linux, category: process_creation}
detection:
    strip:
        Program: [strip, sstrip, '*-strip']
        Args|re: '(^| )[^- ]'
    objcopy:
        Program: objcopy
        Args|re: '--strip'
    condition: strip or objcopy
