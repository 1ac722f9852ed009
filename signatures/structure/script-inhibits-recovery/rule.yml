title: Is a script that removes the means of recovery
description: >
    Its text deletes all shadow copies or the backups' catalogue, or switches off Windows's recovery.
author: Vivarium
level: high
tags: [attack.impact, attack.t1490]
falsepositives:
    - A script that prepares a disk image.
logsource: {category: script_statement}
detection:
    removes:
        Statement|re:
            - '(?i)\bvssadmin(\.exe)?"? delete shadows\b.*/all\b'
            - '(?i)\bwmic(\.exe)?"? shadowcopy delete\b|\bwbadmin(\.exe)?"? delete catalog\b'
            - '(?i)\bbcdedit\b.*\brecoveryenabled no\b'
    condition: removes
