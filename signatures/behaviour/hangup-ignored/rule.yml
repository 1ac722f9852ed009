title: Makes a process ignore interrupts
description: >
    Ran a command under nohup, or had the shell ignore signals.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1564.011]
falsepositives:
    - A script that starts a long job.
logsource: {product: linux, category: process_creation}
detection:
    nohup:
        Program: nohup
    trap:
        Program: trap
        Args|re: '^(''''|"")? +\w'
    inline:
        Program: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
        Args|re: 'trap (''''|"") '
    condition: nohup or trap or inline
