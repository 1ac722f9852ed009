title: Runs VBScript
description: >
    The script host ran a file in VBScript.
author: Vivarium
level: informational
tags: [attack.execution, attack.t1059.005]
falsepositives:
    - A logon or installation script.
logsource: {product: windows, category: process_creation}
detection:
    script:
        Program: [cscript, wscript]
        Args|re: '(?i)\.vb[se]\b|//e:vbscript'
    condition: script
