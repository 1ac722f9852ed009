title: Lists the virtual machines
description: >
    Asked a hypervisor which machines it holds.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1673]
falsepositives:
    - Administration of a virtualisation host.
logsource: {product: linux, category: process_creation}
detection:
    manager:
        Program: [virsh, VBoxManage, vmrun, qm, xl, prlctl, lxc, incus, multipass, machinectl]
        Args|re: '(^| )list( |$)'
    esxi:
        Program: [esxcli, vim-cmd, xe, govc]
        Args|contains: ['vm process list', getallvms, vm-list, vm.info]
    disks:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|contains: [.vmdk, .vmx, .qcow2, .vdi]
    condition: manager or esxi or disks
---
title: Lists the virtual machines
logsource: {product: linux, category: file_access}
detection:
    folder:
        TargetFilename: [/etc/libvirt/qemu, /var/lib/libvirt/images, /vmfs/volumes, /etc/pve/qemu-server]
    condition: folder
