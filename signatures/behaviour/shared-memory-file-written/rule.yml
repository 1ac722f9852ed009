title: Keeps a file in shared memory
description: >
    Wrote a file under /dev/shm, which never reaches the disk.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1027.011]
falsepositives:
    - A program that wants fast scratch space.
logsource: {product: linux, category: file_event}
detection:
    memory:
        TargetFilename: ['/dev/shm/?*', '/run/shm/?*']
    usual:
        TargetFilename: ['/dev/shm/sem.*', '/dev/shm/psm_*', '/dev/shm/pym-*', '/dev/shm/.org.chromium.*',
            '/dev/shm/pulse-*', '/dev/shm/wine*']
    condition: memory and not usual
