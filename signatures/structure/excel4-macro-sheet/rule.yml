title: Has an Excel 4 macro sheet
description: >
    The workbook holds a sheet of XLM macros, which can start programs without any VBA.
author: Vivarium
level: low
tags: [attack.execution, attack.t1059]
falsepositives:
    - An old workbook that is still in use.
logsource: {category: file_feature}
detection:
    sheet:
        Kind: excel4_macro
    condition: sheet
