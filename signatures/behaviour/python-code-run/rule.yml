title: Hands code to Python
description: >
    Started Python with code on its command line or its input, or with a script that the run wrote.
author: Vivarium
level: informational
tags: [attack.execution, attack.t1059.006]
falsepositives:
    - Any script that uses Python for one step.
logsource: {product: linux, category: process_creation}
detection:
    inline:
        Program: [python, 'python2*', 'python3*', 'pypy*']
        Args|re:
            - '^(-[A-Za-z]+ )*(-[A-Za-z]*[cm] |-( |$))'
            - '^$'
    from_script:
        Program: [python, 'python2*', 'python3*', 'pypy*']
        Args|re: '\.pyc?( |$)'
        ParentProgram: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
    condition: inline or from_script
---
title: Hands code to Python
logsource: {product: linux, category: file_access}
detection:
    own_script:
        Program: [python, 'python2*', 'python3*']
        TargetOrigin: [written, downloaded]
        TargetFilename|endswith: ['.py', '.pyc']
    condition: own_script
