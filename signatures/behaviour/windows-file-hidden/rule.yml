title: Hides a file
description: >
    Gave a file or a folder the attribute that keeps it out of the user's sight.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1564.001]
falsepositives:
    - A program that hides its settings, its locks or its cache.
logsource: {product: windows, category: file_change}
detection:
    hidden:
        Hidden: true
    settings:
        TargetFilename|endswith: '\desktop.ini'
    condition: hidden and not settings
---
title: Hides a file
logsource: {product: windows, category: process_creation}
detection:
    asked:
        Program: attrib
        Args|contains: '+h'
    condition: asked
