title: Changes what the machine boots
description: >
    Wrote a boot loader, a kernel or an initial RAM disk by hand, or added a boot entry.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1542.003]
falsepositives:
    - A script that installs a kernel or repairs the boot.
logsource: {product: linux, category: file_event}
detection:
    image:
        TargetFilename: ['/boot/efi/*.efi', '/efi/*.efi', '/boot/vmlinuz*', '/boot/initr*', '/boot/grub*/grub.cfg',
            '/boot/grub*/*.img', '/boot/grub*/*.mod']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    tool:
        Program: ['grub*', update-initramfs, mkinitramfs, dracut]
    helper:
        ParentCommandLine|contains: [initramfs, dracut, grub, /var/lib/dpkg/]
    condition: image and not (package_manager or tool or helper)
---
title: Changes what the machine boots
logsource: {product: linux, category: process_creation}
detection:
    entry:
        Program: efibootmgr
        Args|re: '(^| )(-c|--create)( |$)'
    condition: entry
