title: Pipes decoded text to a shell
description: >
    One script both decoded base64 or hex and started a shell that reads its commands from a pipe, at the same
    moment.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1140, attack.t1027.010]
falsepositives:
    - A management tool that encodes commands to avoid quoting them.
correlation:
    type: temporal
    rules: [decoded, shell]
    group-by: [ParentProcessId]
    timespan: 2s
---
title: Pipes decoded text to a shell
name: decoded
logsource: {product: linux, category: process_creation}
detection:
    base:
        Program: [base64, base32]
        Args|re: '(^| )(-d\w*|--decode)'
    hex:
        Program: xxd
        Args|re: '(^| )-r'
    reversed:
        Program: rev
    condition: base or hex or reversed
---
title: Pipes decoded text to a shell
name: shell
logsource: {product: linux, category: process_creation}
detection:
    piped:
        Program: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish, python, python3, perl]
        Args|re: '^(-s|-)?$'
        StandardInput: pipe
    condition: piped
