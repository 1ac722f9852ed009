title: Erases or turns off the shell's history
description: >
    Deleted, overwrote or redirected a history file, or ran a command that stops the shell from keeping one.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1070.003]
falsepositives:
    - A script that tidies a machine before it is imaged.
logsource: {product: linux, category: file_event}
detection:
    history:
        TargetFilename|re: '/\.(bash|zsh|sh|ash)_history$'
    interactive_shell:
        Image: /usr/bin/bash
        CommandLine|re: '^\S+ -l?il?c?( |$)'
    condition: history and not interactive_shell
---
title: Erases or turns off the shell's history
logsource: {product: linux, category: file_delete}
detection:
    history:
        TargetFilename|re: '/\.(bash|zsh|sh|ash)_history$'
    condition: history
---
title: Erases or turns off the shell's history
logsource: {product: linux, category: process_creation}
detection:
    command:
        CommandLine|re:
            - '\b(history -c|unset HISTFILE\b|HISTFILE=/dev/null|HIST(FILE)?SIZE=0\b|set \+o history)'
            - '^(\S*/)?(rm|shred) .*\.(bash|zsh)_history'
    condition: command
