title: Makes a program the screen saver
description: >
    Named a program outside Windows's own folder as the screen saver, which starts whenever the user is away.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1546.002]
falsepositives:
    - The installer of a screen saver.
logsource: {product: windows, category: registry_set}
detection:
    saver:
        TargetObject|endswith: '\Control Panel\Desktop\SCRNSAVE.EXE'
    stock:
        Details|re: '(?i)^(((C:\\Windows|%\w+%)\\(System32|SysWOW64)\\)?[^\\]+\.scr)?$'
    condition: saver and not stock
