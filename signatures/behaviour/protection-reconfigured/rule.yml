title: Changes a security tool's settings
description: >
    Changed the settings of SELinux, AppArmor or a security agent, or loosened a protection of the kernel, outside the
    package manager.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - A script that sets up or hardens a server.
logsource: {product: linux, category: file_event}
detection:
    tool:
        TargetFilename|re: '^(/etc/(selinux|apparmor(\.d)?|fail2ban|clamav|osquery|falco|aide|tripwire|suricata|snort)/|/var/ossec/etc/).'
    kernel:
        TargetFilename|re: '^/proc/sys/(kernel/(kptr_restrict|dmesg_restrict|nmi_watchdog|printk)|fs/protected_\w+)$'
    at_boot:
        TargetFilename: [/etc/sysctl.conf, '/etc/sysctl.d/*', '/etc/default/grub*']
        Content|re: '(?m)^[^#\n]*\b(randomize_va_space|ptrace_scope|kptr_restrict|nmi_watchdog|selinux|enforcing|apparmor|audit) ?= ?0'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: (tool or kernel or at_boot) and not (package_manager or package_script)
---
title: Changes a security tool's settings
logsource: {product: linux, category: process_creation}
detection:
    # An edit of a missing or protected file fails before it writes.
    editor:
        Program: [ed, ex, vi, vim, nano, emacs, sudoedit]
    in_place:
        Program: [sed, perl]
        Args|re: '(^| )(-[nprE]*i|--in-place)'
    remove:
        Program: [rm, unlink, shred, truncate]
    setting:
        Args|re: '/etc/(selinux|apparmor(\.d)?|fail2ban|clamav|osquery|falco|aide|tripwire|suricata|snort)/|/var/ossec/etc/'
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    selinux:
        Program: [semanage, semodule]
        Args|re: '^(permissive -a|-[dr] |dontaudit on)'
    fail2ban:
        Program: fail2ban-client
        Args|re: '(^| )(stop|unban|addignoreip)( |$)'
    layout:
        Program: setarch
        Args|re: '(^| )(-R|--addr-no-randomize)( |$)'
    condition: ((editor or in_place or remove) and setting and not package_script) or selinux or fail2ban or layout
