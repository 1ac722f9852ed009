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
    shell:
        Program: compgen
        Args|re: '-g\b|-A group'
    members:
        Program: groupmems
        Args|re: '(^| )(-l|--list)'
    condition: tool or of_user or database or files or rights or shell or members
---
title: Lists the local groups
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/group, /etc/group-]
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby]
    condition: file and reader
---
title: Lists the local groups
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/gshadow, /etc/sudoers, '/etc/sudoers.d/*']
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
