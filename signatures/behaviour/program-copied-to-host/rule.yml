title: Copies a program to another machine
description: >
    Copied a script, or any file into a temporary or program folder, to another machine.
author: Vivarium
level: low
tags: [attack.lateral-movement, attack.t1570]
falsepositives:
    - Deployment scripts.
logsource: {product: linux, category: process_creation}
detection:
    copy:
        Program: [scp, rsync]
        Args|re:
            - ' \S+:(/tmp|/var/tmp|/dev/shm|/usr/(local/)?s?bin)\S*$'
            - '\.(sh|py|pl|elf|bin|so|ko) \S+:\S*$'
    share:
        Program: smbclient
        Args|re: '\bput \S+\.(exe|dll|bat|ps1|sh|py)\b'
    condition: copy or share
