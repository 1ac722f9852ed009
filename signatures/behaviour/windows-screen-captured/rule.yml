title: Takes a picture of the screen
description: >
    Had PowerShell or a helper tool copy what the screen shows.
author: Vivarium
level: medium
tags: [attack.collection, attack.t1113]
falsepositives:
    - A tool for support or for testing.
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: CopyFromScreen
    decoded:
        DecodedCommand|contains: CopyFromScreen
    condition: shell and (typed or decoded)
---
title: Takes a picture of the screen
logsource: {product: windows, category: process_creation}
detection:
    recorder:
        Program: psr
        Args|contains: '/start'
    nircmd:
        Program: [nircmd, nircmdc]
        Args|contains: savescreenshot
    ffmpeg:
        Program: ffmpeg
        Args|contains: gdigrab
    condition: recorder or nircmd or ffmpeg
