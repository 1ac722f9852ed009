title: Uses sudo
description: >
    Ran a command through sudo, or asked what it allows.
author: Vivarium
level: informational
tags: [attack.privilege-escalation, attack.t1548.003]
falsepositives:
    - Installers and administration scripts.
logsource: {product: linux, category: process_creation}
detection:
    sudo:
        Program: [sudo, doas, sudoedit]
    version:
        Args|re: '^(-V|--version|--help)$'
    condition: sudo and not version
