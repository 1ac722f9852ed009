title: Holds an Equation Editor object
description: >
    The document holds an object for the old Equation Editor, whose flaws let a document run code. The object's
    content is not judged.
author: Vivarium
level: low
tags: [attack.execution, attack.t1203]
falsepositives:
    - An older document with formulas.
logsource: {category: file_feature}
detection:
    object:
        Kind: control
        Detail|re: '(?i)^Equation\.[23]\b'
    condition: object
