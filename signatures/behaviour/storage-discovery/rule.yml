title: Lists the disks
description: >
    Asked for disks, partitions, volumes or mounted file systems.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1680]
falsepositives:
    - Installers that check for free space, and monitoring.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [df, lsblk, blkid, findmnt, lvs, vgs, pvs, lvdisplay, vgdisplay, pvdisplay]
    tables:
        Program: [fdisk, sfdisk, gdisk, parted]
        Args|re: '(^| )(-l|--list|print)( |$)'
    pools:
        Program: [zpool, zfs, btrfs]
        Args|re: '\b(list|status|show)\b'
    mounts:
        Program: mount
        Args|re: '^(-l)?$'
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: [/etc/fstab, /proc/mounts, /etc/mtab]
    condition: tool or tables or pools or mounts or files
---
title: Lists the disks
logsource: {product: linux, category: file_access}
detection:
    kernel:
        TargetFilename: [/proc/partitions, /proc/mdstat, /sys/block]
    systemd:
        Image|re: '^/usr/(lib/systemd/|bin/(systemctl|journalctl|loginctl|udevadm|systemd-))'
    condition: kernel and not systemd
