title: Looks through files and folders
description: >
    Searched for files, listed a tree, or listed a home or a system folder.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1083]
falsepositives:
    - Most scripts that work with files.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [find, locate, mlocate, plocate, fd, fdfind, tree, du, ncdu]
    listing:
        Program: [ls, dir]
        Args|re:
            - '(^| )-[a-zA-Z]*[Ra]'
            - '(^| )(/|/(etc|home|root|var|opt|srv|mnt|media|usr|boot)\S*)( |$)'
    condition: tool or listing
---
title: Looks through files and folders
logsource: {product: linux, category: file_access}
detection:
    home:
        Action: list
        TargetFilename|re: '^/(root|home|home/[^/]+(/(Documents|Desktop))?)/?$'
    python_path:
        Image|contains: /python
        TargetFilename|re: '^/(root|home/[^/]+)$'
    condition: home and not python_path
