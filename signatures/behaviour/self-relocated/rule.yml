title: Copies or moves itself
description: >
    Put the file that it was started from in another place.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1070.010]
falsepositives:
    - A script that installs itself.
logsource: {product: linux, category: file_access}
detection:
    copy:
        Action: read
        TargetOrigin: sample
        Program: [cp, install]
    condition: copy
---
title: Copies or moves itself
logsource: {product: linux, category: file_rename}
detection:
    moved:
        SourceOrigin: sample
    condition: moved
