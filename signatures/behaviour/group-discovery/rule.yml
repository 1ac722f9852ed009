title: Lists the local groups
description: >
    Asked which groups exist, who is in them, or what sudo allows.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1069.001]
falsepositives:
    - Installers that check for a group.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [groups, lid, members]
    of_user:
        Program: id
        Args|re: '^(-n?Gn?\b.*|--groups.*|[^- ]+)?$'
    database:
        Program: getent
        Args|re: '^g(roup|shadow)\b'
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: [/etc/group, /etc/sudoers]
    rights:
        Program: sudo
        Args|re: '^(-n )?(-n?ll?n?|--list)( |$)'
    condition: tool or of_user or database or files or rights
