title: Looks into Windows's store of credentials
description: >
    Listed the logins that the Credential Manager keeps, or opened its files.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1555.004]
falsepositives:
    - A backup, or a script that clears stale logins.
logsource: {product: windows, category: process_creation}
detection:
    listed:
        Program: [cmdkey, vaultcmd]
        Args|contains: '/list'
    exported:
        Program: rundll32
        Args|contains: KRShowKeyMgr
    condition: listed or exported
---
title: Looks into Windows's store of credentials
logsource: {product: windows, category: file_access}
detection:
    vault:
        Action: read
        TargetFilename|re: '(?i)\\AppData\\\w+\\Microsoft\\(Credentials|Vault)\\'
    condition: vault
---
title: Looks into Windows's store of credentials
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains|all: [PasswordVault, Retrieve]
    decoded:
        DecodedCommand|contains|all: [PasswordVault, Retrieve]
    condition: shell and (typed or decoded)
