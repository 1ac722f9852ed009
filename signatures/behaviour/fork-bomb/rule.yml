title: Starts a fork bomb
description: >
    Gave a shell or Perl a command that copies itself until the system has no room for processes.
author: Vivarium
level: high
tags: [attack.impact, attack.t1499.001]
falsepositives:
    - A test of process limits.
logsource: {product: linux, category: process_creation}
detection:
    shell:
        Program: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
        Args|re: ':\s*\(\)\s*\{\s*:\s*\|\s*:\s*&'
    perl:
        Program: perl
        Args|re: 'fork while (fork|1)'
    condition: shell or perl
