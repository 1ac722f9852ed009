title: Is a script that starts PowerShell with a hidden command
description: >
    Its text gives PowerShell an encoded command, or starts it with no window and a command in place of a file.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1059.001]
falsepositives:
    - A management tool that encodes its commands to avoid quoting them.
logsource: {category: script_statement}
detection:
    shell:
        Statement|re: '(?i)\b(powershell|pwsh)\b'
    # A shortcut's command has a rule of its own.
    shortcut:
        Type: lnk
    encoded:
        Statement|re: '(?i)[\s"''][-/]e(c|n[a-z]*)?[\s"'',]+[a-z0-9+/]{16}'
    hidden:
        Statement|re: '(?i)[\s"''][-/]w[a-z]*[\s",]+(h[a-z]*|1)\b.*[\s"][-/](c|command|e|ec|en[a-z]*)\b'
    file:
        Statement|re: '(?i)\.ps1\b|\s-f(ile)?\s'
    condition: shell and not shortcut and (encoded or (hidden and not file))
