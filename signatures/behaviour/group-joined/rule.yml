title: Adds an account to a group
description: >
    Gave an account a further group.
author: Vivarium
level: informational
tags: [attack.persistence, attack.t1098.007]
falsepositives:
    - Installers and administration scripts.
logsource: {product: linux, category: process_creation}
detection:
    option:
        Program: usermod
        Args|re: '(^| )(-[a-z]*G|--groups)'
    member:
        Program: gpasswd
        Args|re: '(^| )(-a|--add|-M) '
    containers:
        Program: [useradd, adduser, addgroup]
        Args|re: '[ ,](docker|lxd)([ ,]|$)'
    condition: option or member or containers
