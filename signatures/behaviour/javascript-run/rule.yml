title: Hands code to a JavaScript runtime
description: >
    Started Node.js or a like runtime with code on its command line, or from a shell.
author: Vivarium
level: informational
tags: [attack.execution, attack.t1059.007]
falsepositives:
    - A build or a tool written in JavaScript.
logsource: {product: linux, category: process_creation}
detection:
    inline:
        Program: [node, nodejs, deno, bun, qjs, gjs, jjs]
        Args|re: '(^| )(-e|-p|--eval|eval) '
    from_script:
        Program: [node, nodejs, deno, bun, qjs, gjs, jjs]
        Args|re: '\.[cm]?js( |$)'
        ParentProgram: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
    condition: inline or from_script
