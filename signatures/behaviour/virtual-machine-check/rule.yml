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
            - '^/sys/(firmware/(dmi|acpi/tables|qemu_fw_cfg)|hypervisor)/'
            - '^/sys/.*/[0-9:]+/(model|vendor)$'
            - '^/proc/(xen|scsi/scsi)($|/)'
            - '^/dev/(vbox|vmci|virtio)'
            - '^/sys/module/(vbox|vmw_|hv_vmbus)'
            - '^/usr/s?bin/(VBox(Service|Client|Control)|vmtoolsd|vmware-toolbox-cmd|qemu-ga)$'
    container:
        TargetFilename|re: '^/(\.dockerenv|\.dockerinit|run/\.containerenv|proc/vz(/.*)?)$'
    # systemd-detect-virt and dmidecode are judged by their arguments, below.
    asks_for_itself:
        ImageOrigin: guest
        Image|re:
            - '^/usr/(lib/(systemd|udev|xorg)/.*|s?bin/(systemctl|(journal|login|timedate|hostname|network|locale|bus)ctl|udevadm))$'
            - '^/usr/s?bin/(ls(cpu|blk|mem|pci)|blkid|s?fdisk|ps|pgrep|pkill|top|w|uptime|free|vmstat|systemd-[\w-]+|dmidecode)$'
    runtime:
        Image: /usr/bin/mono-sgen
        TargetFilename: /proc/xen
    # A walk of the whole tree passes these folders too.
    walk:
        Action: list
        Image: [/usr/bin/find, /usr/bin/du, /usr/bin/ls, /usr/bin/grep, /usr/bin/tar, /usr/sbin/getcap]
    aimed:
        Args|re: '(?i)dmi|acpi|hypervisor|xen|vbox|vmw|vmci|virtio|qemu'
    # Packages skip some steps in a container. The guest is none, so a sample gains nothing by posing as a package.
    package_script:
        CommandLine|contains: /var/lib/dpkg/
    package_helper:
        ParentCommandLine|contains: /var/lib/dpkg/
    condition: (mark or (container and not (package_script or package_helper)))
        and not (asks_for_itself or runtime) and (aimed or not walk)
---
title: Checks for a virtual machine or container
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Image|re: '^/usr/s?bin/(systemd-detect-virt|virt-what|dmidecode|imvirt|vmware-checkvm)$'
    other_question:
        Args|re:
            - '^((-q|--quiet) )?(-q?rq?|--chroot|--private-users|--version|--help)( (-q|--quiet))?$'
            - '^(-q )?(-t|--type) ?(memory|cache|slot|connector|16|17)$'
            - '^(-s|--string) [a-z]+-(serial-number|uuid|asset-tag)$'
    container_only:
        Args|re: '^((-q|--quiet) )?(-q?cq?|--container)( (-q|--quiet))?$'
    package_script:
        ParentCommandLine|contains: /var/lib/dpkg/
    search:
        Program: [grep, egrep, fgrep, awk, gawk, mawk, sed]
        # A name within a path or a package's name is not searched for.
        Args|re:
            - '(?i)(^|[^\w/.-]|(^|\W)/)(hypervisor|qemu|vmware|virtualbox|vbox\w*|bochs|virtio\w*|cuckoo|innotek|xen|hyper-v)($|[^\w-])'
            - '(?i)\b(08:00:27|52:54:00|00:0c:29|00:50:56|vmw_|hv_vmbus|qemu-ga\b|vmtoolsd)'
    edit:
        Program: sed
        Args|re: '^(-[nrE] )*(-[nrE]*i|--in-place)'
    condition: (tool and not other_question and not (container_only and package_script)) or (search and not edit)
