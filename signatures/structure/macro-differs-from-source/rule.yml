title: Has a compiled macro that differs from its source
description: >
    The compiled code that Office runs has other names, strings or lines than the source that a scanner reads.
author: Vivarium
level: high
tags: [attack.stealth, attack.t1564.007]
falsepositives:
    - A document from which an antivirus program removed a macro's source.
logsource: {category: file_feature}
detection:
    macro:
        Kind: stomped_macro
    condition: macro
