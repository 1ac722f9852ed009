title: Writes straight to a disk
description: >
    Opened a disk or a partition for writing, beneath its file system, as wipers and bootkits do.
author: Vivarium
level: high
tags: [attack.impact, attack.t1561.001]
falsepositives:
    - A tool that partitions, formats or images disks.
logsource: {product: linux, category: file_event}
detection:
    disk:
        TargetFilename|re:
            - '^/dev/((sd|vd|hd|xvd)[a-z]+\d*|nvme\d+n\d+(p\d+)?|mmcblk\d+(p\d+)?|dm-\d+|md\d+|mtd(block)?\d+)$'
    lister:
        Program: [fdisk, sfdisk, parted]
        Args|re: '(^| )(-l|--list|print)( |$)'
    condition: disk and not lister
---
title: Writes straight to a disk
logsource: {product: linux, category: process_creation}
detection:
    eraser:
        Program: [shred, blkdiscard, wipe, nwipe]
        Args|re: '/dev/(sd|vd|hd|xvd|nvme|mmcblk)'
    dd:
        Program: dd
        Args|re: 'if=/dev/(zero|u?random) .*of=/dev/(sd|vd|hd|xvd|nvme|mmcblk)'
    condition: eraser or dd
