title: Erases a disk's partition table
description: >
    Ran a tool that removes the partition table, the boot record or the marks of file systems.
author: Vivarium
level: high
tags: [attack.impact, attack.t1561.002]
falsepositives:
    - A script that prepares a new disk.
logsource: {product: linux, category: process_creation}
detection:
    wipefs:
        Program: wipefs
        Args|re: '(^| )(-f?a|--all)'
    zap:
        Program: [sgdisk, sfdisk]
        Args|re: '(^| )(-[Zz]|--zap|--delete)'
    label:
        Program: parted
        Args|re: mklabel
    first_sector:
        Program: dd
        Args|re: 'bs=(512|446) count=1\b'
        Args|contains: 'of=/dev/'
    disk:
        Args|re: '/dev/(sd|vd|hd|xvd|nvme|mmcblk)'
    condition: (wipefs or zap or label or first_sector) and disk
