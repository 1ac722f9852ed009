title: Runs commands through another interpreter
description: >
    Gave Perl, Ruby or PHP code on its command line, or had awk or an editor start a command.
author: Vivarium
level: informational
tags: [attack.execution, attack.t1059]
falsepositives:
    - A script that edits text with a one-liner.
logsource: {product: linux, category: process_creation}
detection:
    inline:
        Program: [perl, ruby]
        Args|re: '^(-\S+ )*-[a-zA-Z]*[eE] '
    php:
        Program: [php, 'php7*', 'php8*']
        Args|re: '(^| )-r '
    awk:
        Program: [awk, gawk, mawk]
        Args|re: 'system ?\('
    editor:
        Program: [vi, vim, ex, emacs]
        Args|re: ':!|:shell|\((term|shell)'
    condition: inline or php or awk or editor
