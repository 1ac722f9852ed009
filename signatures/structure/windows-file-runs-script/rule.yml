title: Is a console, a shortcut or setup information that runs a script
description: >
    A file that Windows opens with one of its own signed programs holds a script, or names a scriptlet to register.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1218, attack.t1218.014]
falsepositives:
    - A script component that an administrator wrote.
logsource: {category: file_feature}
detection:
    script:
        Type: [launcher, shortcut, sct]
        Kind: script
    condition: script
