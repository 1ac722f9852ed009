title: Has a macro that starts by itself
description: >
    A macro runs when the document is opened or closed, once the reader allows macros.
author: Vivarium
level: low
tags: [attack.execution, attack.t1204.002, attack.t1059.005]
falsepositives:
    - A form or a workbook that prepares itself on opening.
logsource: {category: file_feature}
detection:
    start:
        Kind: auto_run
    pdf:
        Type: pdf
    condition: start and not pdf
