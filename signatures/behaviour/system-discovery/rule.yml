title: Asks about the machine
description: >
    Asked for the name, the kernel, the distribution, the processor or the memory of the system.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1082]
falsepositives:
    - Most installers and administration scripts.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [uname, hostname, hostnamectl, lscpu, lsb_release, arch, nproc, free, uptime, dmidecode, lshw, hwinfo,
            inxi, lsmem, vmstat, neofetch, screenfetch, hostid, lspci, lsmod, systemd-detect-virt]
    kernel:
        Program: sysctl
        Args|re:
            - '(^| )(-[aA]|--all)( |$)'
            - 'kernel\.(os|version|hostname)[^=]*$'
    environment:
        Program: [env, printenv]
        Args|re: '^$'
    variables:
        Program: [set, export, declare]
        Args|re: '^(-p)?$'
    limits:
        Program: getconf
        Args: ['-a', LONG_BIT]
    condition: tool or kernel or environment or variables or limits
---
title: Asks about the machine
logsource: {product: linux, category: file_access}
detection:
    facts:
        TargetFilename: ['/etc/*-release', /usr/lib/os-release, /etc/issue, /etc/issue.net, /etc/debian_version,
            /proc/version, /proc/cpuinfo, /proc/meminfo, '/sys/devices/virtual/dmi/id/*']
    systemd:
        Image|re: '^/usr/(lib/systemd/|bin/(systemctl|journalctl|loginctl|udevadm|systemd-))'
    for_itself:
        Program: [ps, top, pgrep, pkill, w, sudo, dpkg, apt, apt-get]
    condition: facts and not (systemd or for_itself)
---
title: Asks about the machine
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/hostname, /etc/machine-id, /proc/cmdline, /proc/loadavg, /proc/modules,
            /proc/sys/kernel/hostname, '/proc/sys/kernel/os*', /proc/sys/kernel/version, '/boot/config-*']
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
