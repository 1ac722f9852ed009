title: Checks for a virtual machine or container
description: >
    Read the firmware's or the disk's identity, looked for the marks of a hypervisor or container, or ran a program
    that does.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1497.001]
falsepositives:
    - Hardware inventories, and installers that choose drivers.
logsource: {product: linux, category: file_access}
detection:
    mark:
        TargetFilename|re:
            - '^/sys/(class|devices/virtual)/dmi/id/(sys_vendor|modalias|uevent|product_(name|version|family)|(bios|board|chassis)_(vendor|version|name|type))$'
            - '^/sys/(firmware/(dmi|acpi/tables)|hypervisor)/'
            - '^/sys/.*/[0-9:]+/(model|vendor)$'
            - '^/proc/(xen|vz|scsi/scsi)($|/)'
            - '^/(\.dockerenv|\.dockerinit|run/\.containerenv)$'
            - '^/dev/(vbox|vmci|virtio)'
    asks_for_itself:
        Image|re: '^/usr/(lib/systemd/.*|s?bin/(systemctl|journalctl|loginctl|timedatectl|hostnamectl|udevadm|systemd-(run|analyze|tmpfiles)|lscpu|lsblk|ps|pgrep|pkill|top|w|uptime|free))$'
    runtime:
        Image: /usr/bin/mono-sgen
        TargetFilename: /proc/xen
    condition: mark and not asks_for_itself and not runtime
---
title: Checks for a virtual machine or container
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Image|re: '^/usr/s?bin/(systemd-detect-virt|virt-what|dmidecode|imvirt|vmware-checkvm)$'
    search:
        Image|re: '^/usr/bin/(e?grep|[gm]?awk|sed)$'
        CommandLine|re|i: '\b(hypervisor|qemu|vmware|virtualbox|vbox\w*|bochs|virtio|cuckoo|08:00:27|52:54:00|00:0c:29)\b'
    condition: tool or search
