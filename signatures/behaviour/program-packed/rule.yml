title: Packs a program
description: >
    Compressed a program into one that unpacks itself.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1027.002]
falsepositives:
    - A build that makes small releases.
logsource: {product: linux, category: process_creation}
detection:
    packer:
        Program: [upx, upx-ucl, gzexe, shc]
        Args|re: '(^| )[^- ]'
    undo:
        Args|re: '(^| )-[dtl]( |$)'
    condition: packer and not undo
