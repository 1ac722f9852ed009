title: Uses sudo
description: >
    Ran a command through sudo, or asked or read what it allows.
author: Vivarium
level: informational
tags: [attack.privilege-escalation, attack.t1548.003]
falsepositives:
    - Installers and administration scripts.
logsource: {product: linux, category: process_creation}
detection:
    sudo:
        Program: [sudo, doas, sudoedit, visudo, sudoreplay]
    version:
        Args|re: '^(-V|--version|--help)$'
    condition: sudo and not version
---
title: Uses sudo
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/sudoers, '/etc/sudoers.d/*', /etc/doas.conf, '/run/sudo/ts/*']
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
