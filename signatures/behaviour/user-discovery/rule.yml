title: Asks who the user is
description: >
    Asked which account it runs as, or who is or was logged in.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1033]
falsepositives:
    - Scripts that check that they run as root.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [whoami, id, who, w, users, logname, last, wtmpdb, lastlog, lastb, finger, pinky, rwho, rusers]
    sessions:
        Program: loginctl
        Args|re: '^$|\b(list|show)-(sessions?|users?)\b'
    variable:
        Program: [echo, printenv]
        Args|re: '^"?\$?\{?(USER|LOGNAME|USERNAME)\}?"?$'
    environment:
        Program: [grep, egrep]
        Args|re: '^(-\w+ )*\^?(USER|LOGNAME|SUDO_USER)=?$'
    condition: tool or sessions or variable or environment
---
title: Asks who the user is
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/run/utmp, /var/run/utmp, /var/log/wtmp, /var/log/wtmp.db, /var/log/lastlog, '/proc/*/loginuid']
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
