title: Deletes a file beyond recovery
description: >
    Overwrote a file with a tool made for erasing.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1070.004]
falsepositives:
    - A script that disposes of a key.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [shred, srm, wipe]
        Args|re: '(^| )[^- ]'
    condition: tool
