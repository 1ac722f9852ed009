title: Erases the shell's history
description: >
    Deleted, overwrote, moved or redirected a history file, or cleared the list in memory.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1070.003]
falsepositives:
    - A script that tidies a machine before it is imaged.
logsource: {product: linux, category: file_event}
detection:
    history:
        TargetFilename|re:
            - '/\.(bash|zsh|sh|ash|ksh|python|mysql|psql)_history$'
            - '/(\.history|\.zhistory|fish_history)$'
    interactive_shell:
        Image: /usr/bin/bash
        CommandLine|re: '^\S+ -l?il?c?( |$)'
    client:
        TargetFilename: ['*/.python_history', '*/.mysql_history', '*/.psql_history']
    condition: history and not (interactive_shell or client)
---
title: Erases the shell's history
logsource: {product: linux, category: file_delete}
detection:
    history:
        TargetFilename|re:
            - '/\.(bash|zsh|sh|ash|ksh|python|mysql|psql)_history$'
            - '/(\.history|\.zhistory|fish_history)$'
    condition: history
---
title: Erases the shell's history
logsource: {product: linux, category: process_creation}
detection:
    builtin:
        Program: history
        Args|re: '^-\w*[cd]|^-[wr] /dev/null'
    inline:
        Program: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
        Args|re: '\bhistory -\w*c'
    remove:
        Program: [rm, shred, unlink, truncate, srm, wipe]
        Args|re: '\.(bash|zsh|sh|ash)_history'
    condition: builtin or inline or remove
---
title: Erases the shell's history
logsource: {product: linux, category: file_rename}
detection:
    history:
        SourceFilename|re: '/\.((bash|zsh|sh|ash|ksh)_history|z?history)$'
    condition: history
