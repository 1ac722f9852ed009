title: Lists the attached devices
description: >
    Asked for USB, PCI, input, sound, printing or Bluetooth devices.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1120]
falsepositives:
    - Hardware inventories and driver installers.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [lsusb, lspci, lsscsi, usb-devices, lshw, hwinfo, lpinfo, lpstat]
    lists:
        Program: [xinput, libinput, v4l2-ctl, bluetoothctl]
        Args|re: '\b(list|devices)\b'
    sound:
        Program: [arecord, aplay]
        Args|re: '(^| )(-[lL]|--list-\w+)( |$)'
    condition: tool or lists or sound
---
title: Lists the attached devices
logsource: {product: linux, category: file_access}
detection:
    kernel:
        TargetFilename|startswith: [/proc/bus/input/devices, /proc/bus/usb, /sys/bus/usb/devices, /proc/asound/cards,
            /dev/bus/usb]
    systemd:
        Image|re: '^/usr/(lib/systemd/|bin/(systemctl|journalctl|loginctl|udevadm|systemd-))'
    condition: kernel and not systemd
