title: Runs a script when the PDF is opened
description: >
    The PDF holds JavaScript that a viewer runs without a click.
author: Vivarium
level: low
tags: [attack.execution, attack.t1059.007, attack.t1204.002]
falsepositives:
    - A form that prepares its fields, or a page that offers to print itself.
logsource: {category: file_feature}
detection:
    start:
        Kind: auto_run
        Type: pdf
        Detail: script
    condition: start
