title: Starts a virtual machine without a display
description: >
    Ran a guest system out of sight, whose work the host does not see.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1564.006]
falsepositives:
    - A test rig or a server of virtual machines.
logsource: {product: linux, category: process_creation}
detection:
    qemu:
        Program: ['qemu-system-*', qemu-kvm, kvm]
        Args|re: '-nographic|-daemonize|-display none'
    box:
        Program: [VBoxManage, vmrun]
        Args|re: 'headless|nogui'
    headless:
        Program: VBoxHeadless
    condition: qemu or box or headless
