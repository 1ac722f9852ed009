title: Downloads a file from a command line
description: >
    Had PowerShell, curl or wget save a file from the web.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1105]
falsepositives:
    - An installation script.
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re:
            - '(?i)\.DownloadFile(Async)?\('
            - '(?i)\b(Invoke-WebRequest|Invoke-RestMethod|iwr|irm|wget|curl)\b[^;|]*\s-o(ut\w*)?\s'
    decoded:
        DecodedCommand|re:
            - '(?i)\.DownloadFile(Async)?\('
            - '(?i)\b(Invoke-WebRequest|Invoke-RestMethod|iwr|irm|wget|curl)\b[^;|]*\s-o(ut\w*)?\s'
    condition: shell and (typed or decoded)
---
title: Downloads a file from a command line
logsource: {product: windows, category: process_creation}
detection:
    saved:
        Program: [curl, wget]
        Args|contains: '://'
        Args|re: '(?i)(^|\s)(-[a-z]*o|--output|--remote-name)(\s|$)'
    condition: saved
