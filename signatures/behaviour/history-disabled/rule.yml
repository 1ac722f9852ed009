title: Stops the shell from keeping a history
description: >
    Unset or emptied the variables of the history, switched it off, or made its file unable to take more.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1690, attack.t1070.003]
falsepositives:
    - A script that keeps a password out of the history.
logsource: {product: linux, category: process_creation}
detection:
    setting:
        CommandLine|re:
            - '\bunset (-v )?(\w+ )*HISTFILE\b'
            - '\bHISTFILE=(.?/dev/null|(""|'''')?( |;|$))'
            - '\b(HIST(FILE)?SIZE|SAVEHIST)=.?0\b'
            - '\b(set \+o|shopt -(uo|ou|u -o|o -u)) history'
            - '\bHISTIGNORE=[''"]?\*'
            - '\bexport HISTCONTROL=.?ignore(space|both)'
    search:
        Program: [grep, egrep]
    linked:
        Program: ln
        Args|re: '/dev/null \S*\.\w*sh_history'
    frozen:
        Program: chattr
        Args|re: '\+i \S*\.\w*sh_history'
    condition: (setting and not search) or linked or frozen
---
title: Stops the shell from keeping a history
logsource: {product: linux, category: file_event}
detection:
    startup:
        TargetFilename: ['*/.bashrc', '*/.profile', '*/.bash_profile', '*/.bash_login', '*/.shrc', '*/.zshrc',
            /etc/environment, '/etc/profile*', /etc/bash.bashrc]
        Content|re: '(?m)^\s*(export )?(HISTFILE=.?/dev/null|HISTIGNORE=.?\*.?$|HIST(FILE)?SIZE=0\b|unset HISTFILE\b|set \+o history)'
    nowhere:
        TargetFilename: '*/.*sh_history'
        Action: link
        SourceFilename: /dev/null
    condition: startup or nowhere
---
title: Stops the shell from keeping a history
logsource: {product: linux, category: file_change}
detection:
    unwritable:
        TargetFilename|re: '/\.((bash|zsh|sh|ash|ksh)_history|z?history)$'
        Mode|re: '^.[0145]..$'
    recursive:
        Args|re: '(^| )-\w*R'
    condition: unwritable and not recursive
