title: Lists the kernel's drivers
description: >
    Asked which kernel modules are loaded or installed.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1652]
falsepositives:
    - Driver installers and hardware inventories.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [lsmod, modinfo]
    query:
        Program: [kmod, dkms]
        Args|re: '^(list|status)\b'
    of_devices:
        Program: lspci
        Args|re: '(^| )-[nv]*k'
    folders:
        Program: [find, ls]
        Args|contains: [/lib/modules, /sys/module]
    condition: tool or query or of_devices or folders
---
title: Lists the kernel's drivers
logsource: {product: linux, category: file_access}
detection:
    kernel:
        TargetFilename: [/proc/modules, /proc/devices, /sys/module]
    systemd:
        Image|re: '^/usr/(lib/systemd/|bin/(systemctl|journalctl|loginctl|udevadm|systemd-))'
    loader:
        Program: [modprobe, insmod, rmmod]
    condition: kernel and not (systemd or loader)
