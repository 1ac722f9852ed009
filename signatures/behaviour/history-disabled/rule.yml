title: Stops the shell from keeping a history
description: >
    Unset or emptied the variables of the history, or switched it off.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1690]
falsepositives:
    - A script that keeps a password out of the history.
logsource: {product: linux, category: process_creation}
detection:
    setting:
        CommandLine|re:
            - '\bunset (\w+ )*HISTFILE\b'
            - '\bHISTFILE=.?/dev/null'
            - '\bHIST(FILE)?SIZE=.?0\b'
            - '\bset \+o history'
            - '\bHISTIGNORE=[''"]?\*'
            - '\bexport HISTCONTROL=.?ignore(space|both)'
    search:
        Program: [grep, egrep]
    condition: setting and not search
---
title: Stops the shell from keeping a history
logsource: {product: linux, category: file_event}
detection:
    startup:
        TargetFilename: ['*/.bashrc', '*/.profile', '*/.bash_profile', '*/.zshrc', '/etc/profile*', /etc/bash.bashrc]
        Content|re: '(?m)^\s*(export )?(HISTFILE=/dev/null|HIST(FILE)?SIZE=0\b|unset HISTFILE\b|set \+o history)'
    nowhere:
        TargetFilename: '*/.*sh_history'
        Action: link
        SourceFilename: /dev/null
    condition: startup or nowhere
