title: Hands commands to a shell
description: >
    Started a shell with a command line, with commands from a pipe, or with a script that the run wrote.
author: Vivarium
level: informational
tags: [attack.execution, attack.t1059.004]
falsepositives:
    - Most scripts, builds and installers.
logsource: {product: linux, category: process_creation}
detection:
    inline:
        Program: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
        Args|re: '^(-\S+ )*-[a-z]*c '
    piped:
        Program: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
        Args|re: '^(-s( .*)?|-)?$'
        StandardInput: pipe
    named:
        Program: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
        Args|re: '^(-\S+ )*[^- ]'
        ParentProgram: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
    condition: inline or piped or named
---
title: Hands commands to a shell
logsource: {product: linux, category: file_access}
detection:
    own_script:
        TargetOrigin: [written, downloaded]
        TargetFilename|endswith: '.sh'
        Action: execute
    condition: own_script
