title: Changes a file's mode or owner
description: >
    Ran chmod, chown or a like tool.
author: Vivarium
level: informational
tags: [attack.defense-impairment, attack.t1222.002]
falsepositives:
    - Most installers.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [chmod, chown, chgrp, setfacl, chattr]
        Args|re: '\S \S'
    condition: tool
