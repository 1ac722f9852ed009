title: Reads the whole account file
description: >
    Printed or copied /etc/passwd, which a password cracker needs beside the hashes, or opened it from a script.
author: Vivarium
level: informational
tags: [attack.credential-access, attack.t1003.008]
falsepositives:
    - Inventories, and scripts that look an account up.
logsource: {product: linux, category: file_access}
detection:
    accounts:
        Action: read
        TargetFilename: [/etc/passwd, /etc/passwd-, /var/backups/passwd.bak]
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, awk,
            'python*', perl, 'php*', node, ruby]
    named:
        Program: [cp, tar, zip, curl, scp, rsync]
        Args|contains: /etc/passwd
    # A shell that is not interactive opens it only for a redirection or for `~name`.
    script:
        Program: [sh, dash, bash]
        Args|re: '^(-c |[^-])'
    condition: accounts and (reader or named or script)
---
title: Reads the whole account file
logsource: {product: linux, category: process_creation}
detection:
    editor:
        Program: [ed, ex, vi, vim, nano, emacs]
        Args|re: '/etc/(passwd|g?shadow)\b'
    joiner:
        Program: unshadow
    condition: editor or joiner
