title: Searches for files that could give it more rights
description: >
    Searched for programs that run as their owner or hold capabilities, or for files that anyone may change.
author: Vivarium
level: low
tags: [attack.discovery, attack.t1083]
falsepositives:
    - A security audit.
logsource: {product: linux, category: process_creation}
detection:
    modes:
        Program: find
        Args|re:
            - '-perm [-/+]?(0?[2467]000|[ug]+[=+]s)\b'
            - '-perm [-/+]?(0*2|0?222|o[=+]w)\b'
            - '(^| )-writable\b'
    capabilities:
        Program: getcap
        Args|re: '(^| )-r '
    condition: modes or capabilities
