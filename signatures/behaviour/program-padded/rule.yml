title: Pads a file
description: >
    Added filler to the end of a file, which changes its hash and can put it over the size that scanners read.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1027.001]
falsepositives:
    - A script that grows a disk image.
logsource: {product: linux, category: process_creation}
detection:
    grow:
        Program: truncate
        Args|re: '(-s ?|--size[ =])\+'
    append:
        Program: dd
        Args|re: 'if=/dev/(zero|u?random)'
        Args|contains: 'oflag=append'
    redirect:
        Program: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish]
        Args|re: '/dev/(zero|u?random)[^;|&]*>>'
    condition: grow or append or redirect
---
title: Pads a file
logsource: {product: linux, category: file_event}
detection:
    program:
        Program: [dd, truncate, fallocate]
        TargetType: elf
        Action: write
    condition: program
