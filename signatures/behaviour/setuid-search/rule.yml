title: Searches for setuid programs or capabilities
description: >
    Looked for files that run with the rights of their owner or group, or that hold capabilities.
author: Vivarium
level: informational
tags: [attack.privilege-escalation, attack.t1548.001]
falsepositives:
    - A security audit.
logsource: {product: linux, category: process_creation}
detection:
    modes:
        Program: find
        Args|re: '-perm [-/+]?(0?[2-7][0-7]{3}|[ugoa]*[=+][rwx]*s)\b'
    listing:
        Program: [grep, egrep, awk]
        Args|re: '(^|[ /^-])(rws|\.\.\.s)'
    capabilities:
        Program: [getcap, filecap]
    condition: modes or listing or capabilities
