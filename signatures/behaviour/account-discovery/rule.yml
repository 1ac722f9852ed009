title: Lists the local accounts
description: >
    Printed or searched the list of accounts, or of those that may use sudo.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1087.001]
falsepositives:
    - Installers that check for an account.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [lslogins, lastlog, userdbctl]
    database:
        Program: getent
        Args|re: '^passwd\b'
    shell:
        Program: compgen
        Args|re: '-u\b|-A user'
    states:
        Program: passwd
        Args|re: '-Sa|-aS|-S -a|--all'
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: /etc/passwd
    homes:
        Program: ls
        Args|re: '(^| )/home/?$'
    own:
        Program: [id, groups]
        Args|re: '^([^- ]+)?$'
    others:
        Program: [finger, pinky, lid]
    by_owner:
        Program: lsof
        Args|re: '(^| )-u'
    condition: tool or database or shell or states or files or homes or own or others or by_owner
---
title: Lists the local accounts
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/passwd, /etc/passwd-]
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby]
    # A shell that is not interactive opens it only for a redirection or for `~name`.
    script:
        Program: [sh, dash, bash]
        Args|re: '^(-c |[^-])'
    condition: file and (reader or script)
---
title: Lists the local accounts
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/sudoers, '/etc/sudoers.d/*', /etc/subuid]
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
