title: Keeps a file system inside a file
description: >
    Formatted a file, or mounted one as a disk.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1564.005]
falsepositives:
    - A script that builds or opens a disk image.
logsource: {product: linux, category: process_creation}
detection:
    loop:
        Program: mount
        Args|re: '-o ?(\S+,)?loop'
    format:
        Program: [mkfs, 'mkfs.*', mke2fs]
        Args|re: '(^| )(/tmp/|/var/|/home/|/root/|/dev/shm/|\S+\.img)'
    condition: loop or format
