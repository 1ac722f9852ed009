title: Drops a program in an odd place and has it start at logon
description: >
    Wrote a program or a script into a temporary or shared folder, or loose among application data, and then set a Run
    key to such a place.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1547.001]
falsepositives:
    - A portable program that was told to start with Windows.
correlation:
    type: temporal_ordered
    rules: [dropped, registered]
    timespan: 1h
---
title: Drops a program in an odd place and has it start at logon
name: dropped
logsource: {product: windows, category: file_event}
detection:
    place:
        TargetFilename|re:
            - '(?i)(\\Temp|%TE?MP%|\\Users\\Public|%PUBLIC%|\\\$Recycle\.Bin)\\'
            - '(?i)(\\AppData\\(Roaming|Local)|\\ProgramData|%(LOCAL)?APPDATA%)\\[^\\]+\.\w{2,3}("|\s|$)'
    typed:
        TargetType: pe
    named:
        TargetFilename|endswith: ['.exe', '.dll', '.scr', '.bat', '.cmd', '.vbs', '.js', '.hta', '.ps1']
    condition: place and (typed or named)
---
title: Drops a program in an odd place and has it start at logon
name: registered
logsource: {product: windows, category: registry_set}
detection:
    run:
        TargetObject|re:
            - '(?i)\\CurrentVersion\\((Policies\\Explorer\\)?Run(Once|Services)?(Ex)?\\|Windows\\(Load|Run)$)'
        Details|re:
            - '(?i)(\\Temp|%TE?MP%|\\Users\\Public|%PUBLIC%|\\\$Recycle\.Bin)\\'
            - '(?i)(\\AppData\\(Roaming|Local)|\\ProgramData|%(LOCAL)?APPDATA%)\\[^\\]+\.\w{2,3}("|\s|$)'
    once:
        TargetObject|contains: '\RunOnce'
    condition: run and not once
