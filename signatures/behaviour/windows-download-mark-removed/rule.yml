title: Removes the mark of a download
description: >
    Deleted the stream that says that a file came from the internet, so that Windows does not warn of it.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1553.005]
falsepositives:
    - An updater, or a script that unblocks the tools that it fetched.
logsource: {product: windows, category: file_delete}
detection:
    mark:
        TargetFilename|contains: ':Zone.Identifier'
    condition: mark
---
title: Removes the mark of a download
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: Unblock-File
    decoded:
        DecodedCommand|contains: Unblock-File
    condition: shell and (typed or decoded)
