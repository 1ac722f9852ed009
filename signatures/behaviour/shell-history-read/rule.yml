title: Reads a shell's history
description: >
    Opened the history of a shell or a database client, where passwords are often left.
author: Vivarium
level: low
tags: [attack.credential-access, attack.t1552.003]
falsepositives:
    - A backup of a home folder, or statistics of the commands used.
logsource: {product: linux, category: file_access}
detection:
    history:
        Action: read
        TargetFilename|re: '/\.(\w+_history|history|zhistory|local/share/fish/fish_history)$'
    shell:
        Image|re: '/(bash|zsh|ksh|fish)$'
        CommandLine|re: '^\S+( --?(login|\w*[il]\w*)( .*)?)?$'
    python:
        Image|contains: /python
        TargetFilename|endswith: /.python_history
    condition: history and not (shell or python)
---
title: Reads a shell's history
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|contains: _history
    builtin:
        Program: [history, fc]
        Args|re: '^(\d+|-l.*)?$'
    named:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc]
        Args|re: 'sh_history|HISTFILE\}?$'
    condition: search or builtin or named
