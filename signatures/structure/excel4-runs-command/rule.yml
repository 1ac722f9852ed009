title: Has an Excel 4 macro that starts a program or calls Windows
description: >
    A formula on a macro sheet starts a program, calls a function of a library, or writes a file.
author: Vivarium
level: high
tags: [attack.execution, attack.t1059, attack.t1204.002]
falsepositives:
    - An old in-house workbook that drives another program.
logsource: {category: file_feature}
detection:
    macro:
        Kind: excel4_macro
        Detail|re: '(?i)(^|[^a-z0-9_. ]) *(EXEC|CALL|REGISTER|FWRITE|FWRITELN|INITIATE) *\('
    condition: macro
