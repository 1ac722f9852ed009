title: A script hands over to another in a folder for temporary files
description: >
    PowerShell or a script host started Windows Script Host or mshta on a file in a folder for temporary files or
    settings, as one stage of a loader starts the next.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1059]
falsepositives:
    - An installation script that writes a helper script.
logsource: {product: windows, category: process_creation}
detection:
    staged:
        ParentProgram: [powershell, pwsh, wscript, cscript, mshta]
        Program: [wscript, cscript, mshta]
        CommandLine|contains: ['\AppData\', '\Temp\', '\Users\Public\', '\ProgramData\']
    condition: staged
