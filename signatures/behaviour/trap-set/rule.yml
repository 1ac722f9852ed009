title: Sets a command to run on a signal
description: >
    Used trap so that the shell runs a command when it is interrupted or ends, or before each command.
author: Vivarium
level: informational
tags: [attack.persistence, attack.t1546.005]
falsepositives:
    - Any script that cleans up after itself.
logsource: {product: linux, category: process_creation}
detection:
    builtin:
        Program: trap
        Args|re: '\S.* (SIG)?(EXIT|INT|TERM|HUP|QUIT|DEBUG|ERR|\d+)$'
    inline:
        Program: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
        Args|re: '\btrap [''"][^''"]'
    reset:
        Program: trap
        Args|re: '^(-|''''|"") '
    condition: (builtin or inline) and not reset
