title: Gives work to the background transfer service
description: >
    Made a BITS job, which moves a file or starts a command on behalf of a program that may be long gone.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1197]
falsepositives:
    - A script that fetches a large file.
logsource: {product: windows, category: process_creation}
detection:
    job:
        Program: bitsadmin
        Args|contains: ['/transfer', '/addfile', '/SetNotifyCmdLine']
    condition: job
---
title: Gives work to the background transfer service
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: Start-BitsTransfer
    decoded:
        DecodedCommand|contains: Start-BitsTransfer
    condition: shell and (typed or decoded)
