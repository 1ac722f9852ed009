title: Clears an event log
description: >
    Asked for one of Windows's event logs to be emptied, or deleted its file.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1685.005]
falsepositives:
    - A script that tidies a machine before it is imaged.
logsource: {product: windows, category: process_creation}
detection:
    wevtutil:
        Program: wevtutil
        Args|re: '(?i)^"?(cl|clear-log)\b'
    wmic:
        Program: wmic
        Args|contains: ClearEventLog
    condition: wevtutil or wmic
---
title: Clears an event log
logsource: {product: windows, category: file_delete}
detection:
    log:
        TargetFilename|contains: '\winevt\Logs\'
    condition: log
---
title: Clears an event log
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: [Clear-EventLog, '.ClearLog(']
    decoded:
        DecodedCommand|contains: [Clear-EventLog, '.ClearLog(']
    condition: shell and (typed or decoded)
