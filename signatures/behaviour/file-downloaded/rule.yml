title: Downloads a file
description: >
    Saved a file from the network, or ran a program that does.
author: Vivarium
level: informational
tags: [attack.command-and-control, attack.t1105]
falsepositives:
    - Installers and updaters.
logsource: {product: linux, category: process_creation}
detection:
    curl:
        Program: curl
        Args|re: '(^| )(-[a-zA-Z]*[oO]|--output|--remote-name)'
    tool:
        Program: [wget, aria2c, axel, lwp-download, ftpget]
        Args|re: '\w\.\w|\$'
    trivial:
        Program: [tftp, atftp]
        Args|re: '(^| )(-g|get)\b'
    copy:
        Program: [scp, rsync, sftp]
        Args|re: '(^| )[\w@.-]+:\S* [^: ]+$'
    discarded:
        Args|re: '-[a-zA-Z]*[oO] ?/dev/null|--spider'
    condition: (curl or tool or trivial or copy) and not discarded
---
title: Downloads a file
logsource: {product: linux, category: file_event}
detection:
    saved:
        Action: [create, write]
        TargetOrigin: downloaded
        TargetType: [elf, shell, pe, zip]
    condition: saved
