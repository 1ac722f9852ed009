title: Changes what the shell's history keeps
description: >
    Set or unset the variables that say where the history goes and which commands it leaves out.
author: Vivarium
level: informational
tags: [attack.defense-impairment, attack.t1690, attack.t1070.003]
falsepositives:
    - A script that sets up a user's shell.
logsource: {product: linux, category: process_creation}
detection:
    setting:
        CommandLine|re:
            - '\b(HISTFILE|HISTIGNORE|HISTCONTROL|HISTORY_IGNORE|fish_history)='
            - '\b(unset|export -n) (\S+ )*HIST(FILE|SIZE|FILESIZE|CONTROL|IGNORE)\b'
            - '\b(MYSQL_HISTFILE|PSQL_HISTORY|PYTHON_HISTORY|LESSHISTFILE)=.?/dev/null'
            - '(?i)\bsetopt hist_?ignore_?space'
    search:
        Program: [grep, egrep]
    condition: setting and not search
---
title: Changes what the shell's history keeps
logsource: {product: linux, category: file_event}
detection:
    startup:
        TargetFilename: ['*/.bashrc', '*/.profile', '*/.bash_profile', '*/.zshrc', '/etc/profile*', /etc/bash.bashrc]
        # Debian's own .bashrc sets HISTCONTROL, without `export`.
        Content|re: '(?m)^\s*((export )?(HISTFILE|HISTIGNORE)=|export HISTCONTROL=|HISTCONTROL=.?ignorespace)'
    condition: startup
