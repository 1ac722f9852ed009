title: Holds an encoded PowerShell command
description: >
    A PowerShell command is given in Base64, which hides it from a reader.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1027.010]
falsepositives:
    - A management tool that encodes its commands to avoid quoting them.
logsource: {category: file_feature}
detection:
    command:
        Kind: encoded_powershell
    condition: command
