title: Takes over files or changes who may use them
description: >
    Took ownership of a file, or granted or denied access to it.
author: Vivarium
level: informational
tags: [attack.defense-impairment, attack.t1222.001]
falsepositives:
    - An installer, or an administrator's script.
logsource: {product: windows, category: process_creation}
detection:
    owner:
        Program: takeown
        Args|contains: '/f'
    access:
        Program: [icacls, cacls]
        Args|re: '(?i)\s/(grant|deny|setowner|reset|remove|[gpd])\b'
    condition: owner or access
---
title: Takes over files or changes who may use them
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: Set-Acl
    decoded:
        DecodedCommand|contains: Set-Acl
    condition: shell and (typed or decoded)
