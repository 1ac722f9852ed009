title: Deletes snapshots or backups
description: >
    Removed snapshots, the system's backups or its rescue mode.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1490]
falsepositives:
    - A script that rotates backups.
logsource: {product: linux, category: process_creation}
detection:
    timeshift:
        Program: timeshift
        Args|re: '--delete'
    snapper:
        Program: snapper
        Args|re: '(^| )(delete|rm) '
    zfs:
        Program: zfs
        Args|re: '^destroy .*@'
    btrfs:
        Program: btrfs
        Args|re: '^sub\w* del\w* .*snap'
    lvm:
        Program: lvremove
        Args|re: snap
    vms:
        Program: [vim-cmd, virsh]
        Args|re: 'snapshot\.removeall|snapshot-delete'
    rescue:
        Program: systemctl
        Args|re: '(^| )mask .*(rescue|emergency)\.'
    folder:
        Program: rm
        Args|re: '-\w*r\w* (\S+ )*(/var/backups|/backups?|/\.snapshots|/timeshift)/?\*?( |$)'
    condition: timeshift or snapper or zfs or btrfs or lvm or vms or rescue or folder
---
title: Deletes snapshots or backups
logsource: {product: linux, category: file_delete}
detection:
    backup:
        TargetFilename: ['/var/backups/?*', '/boot/vmlinuz*', '/boot/initrd*']
        TargetOrigin: guest
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: backup and not package_manager
