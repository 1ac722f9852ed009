title: Copies the hashes of local passwords
description: >
    Asked for the SAM hive, which holds the password hashes of the machine's accounts.
author: Vivarium
level: high
tags: [attack.credential-access, attack.t1003.002]
falsepositives:
    - A backup of the whole registry.
logsource: {product: windows, category: process_creation}
detection:
    saved:
        Program: reg
        Args|re: '(?i)^(save|export)\s+"?(HKLM|HKEY_LOCAL_MACHINE)\\SAM\b'
    copied:
        Args|re: '(?i)(ShadowCopy\d+\\|[-/]y\s).*\\config\\SAM\b'
    module:
        Args|contains: 'lsadump::sam'
    condition: saved or copied or module
---
title: Copies the hashes of local passwords
logsource: {product: windows, category: file_access}
detection:
    hive:
        Action: read
        TargetFilename|endswith: ['\System32\config\SAM', '\System32\config\RegBack\SAM']
    condition: hive
