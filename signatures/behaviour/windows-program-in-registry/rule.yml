title: Stores a program in the registry
description: >
    Wrote a value that begins as a Windows program does, plain or in Base64, so that no file holds it.
author: Vivarium
level: high
tags: [attack.stealth, attack.t1027.011]
falsepositives:
    - A program that keeps a small plug-in among its settings.
logsource: {product: windows, category: registry_set}
detection:
    program:
        Details|startswith: ['4d5a90000300', '4d5a50000200', '4d5a78000100', TVqQAAMAAAAE, TVpQAAIAAAAE, TVp4AAEAAAAE]
    condition: program
