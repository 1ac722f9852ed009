title: Reads the clipboard again and again
description: >
    Read the clipboard five times or more, as a program does that waits for a password or a wallet address.
author: Vivarium
level: medium
tags: [attack.collection, attack.t1115]
falsepositives:
    - A clipboard manager.
correlation:
    type: event_count
    rules: [paste]
    timespan: 1h
    condition: {gte: 5}
---
title: Reads the clipboard again and again
name: paste
logsource: {product: linux, category: process_creation}
detection:
    xclip:
        Program: xclip
        Args|re: '(^| )-o(ut)?( |$)'
    xsel:
        Program: xsel
        Args|re: '(^| )(-[bp]?o[bp]?|--output)( |$)'
    tool:
        Program: [wl-paste, pbpaste]
    condition: xclip or xsel or tool
