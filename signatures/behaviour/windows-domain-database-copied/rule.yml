title: Copies a domain's database of accounts
description: >
    Asked for a copy of ntds.dit, which holds the password hashes of a whole domain.
author: Vivarium
level: high
tags: [attack.credential-access, attack.t1003.003]
falsepositives:
    - An administrator who prepares another domain controller.
logsource: {product: windows, category: process_creation}
detection:
    media:
        Program: ntdsutil
        Args|re: '(?i)\bcr(eate)?\s+(sysvol\s+)?fu(ll)?\b'
    copied:
        CommandLine|re: '(?i)\b(x?copy|robocopy|Copy-Item|esentutl\S*\s+[-/]y)\b.*\bntds\.dit\b'
    condition: media or copied
---
title: Copies a domain's database of accounts
logsource: {product: windows, category: file_event}
detection:
    copy:
        TargetFilename|endswith: '\ntds.dit'
    condition: copy
