title: Downloads a program to a hidden place
description: >
    Saved a program or script from the network in shared memory, or under a hidden name in a temporary folder.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1105]
falsepositives:
    - An installer that works in a hidden temporary folder.
logsource: {product: linux, category: file_event}
detection:
    downloaded:
        TargetOrigin: downloaded
        TargetType: [elf, shell, python, perl]
    place:
        TargetFilename|re:
            - '^/(tmp|var/tmp)/(.*/)?\.[^/]'
            - '^/dev/shm/.'
    condition: downloaded and place
---
title: Downloads a program to a hidden place
logsource: {product: linux, category: file_change}
detection:
    executable:
        Action: mode
        TargetOrigin: downloaded
        Mode|re: '^.7'
        TargetFilename|re:
            - '^/(tmp|var/tmp)/(.*/)?\.[^/]'
            - '^/dev/shm/.'
    condition: executable
