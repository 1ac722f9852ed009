title: Runs JScript
description: >
    The script host ran a file in JScript.
author: Vivarium
level: informational
tags: [attack.execution, attack.t1059.007]
falsepositives:
    - A logon or installation script.
logsource: {product: windows, category: process_creation}
detection:
    script:
        Program: [cscript, wscript]
        Args|re: '(?i)\.jse?\b|//e:jscript'
    condition: script
