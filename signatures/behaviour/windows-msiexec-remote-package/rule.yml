title: Has msiexec install from the web in silence
description: >
    Gave Windows Installer the address of a package, and told it to show nothing.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1218.007]
falsepositives:
    - A script that deploys software.
logsource: {product: windows, category: process_creation}
detection:
    remote:
        Program: msiexec
        Args|re: '(?i)[-/](i|package)\s*"?https?://'
    quiet:
        Args|re: '(?i)(^|\s)[-/]q'
    condition: remote and quiet
