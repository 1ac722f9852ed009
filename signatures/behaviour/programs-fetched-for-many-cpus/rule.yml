title: Fetches a program for each of many processors
description: >
    Fetched bare programs named for at least four kinds of processor, as a bot's loader does to find one that works.
author: Vivarium
level: high
tags: [attack.execution, attack.t1059.004]
falsepositives:
    - A script that mirrors or tests the builds of a program.
correlation:
    type: value_count
    rules: [attempt]
    timespan: 1h
    condition: {gte: 4, field: CommandLine}
---
title: Fetches a program for each of many processors
name: attempt
logsource: {product: linux, category: process_creation}
detection:
    fetch:
        Program: [wget, curl, tftp, ftpget]
        Args|re:
            - '(?i)[/._-](mips(el|64)?|mpsl|arm(v?[4-7]l?)?|sh4|m68k|ppc|powerpc|spc|sparc|x86(_64)?|i[3-6]86|arc)( |$)'
    condition: fetch
