title: Loads a .NET assembly from memory
description: >
    PowerShell loaded an assembly from bytes, which leaves no file for an antivirus to scan.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1620]
falsepositives:
    - A module that carries a library inside its own text.
logsource: {product: windows, category: api_call}
detection:
    load:
        Api: [System.Reflection.Assembly.Load, System.AppDomain.Load]
        Arguments|startswith: ['System.Byte[]', 'System.Object[]']
    condition: load
