title: Makes a program run with its owner's rights
description: >
    Set the setuid bit on a file, or gave a file a capability that amounts to root.
author: Vivarium
level: medium
tags: [attack.privilege-escalation, attack.t1548.001]
falsepositives:
    - An installer of a privileged helper.
logsource: {product: linux, category: file_change}
detection:
    setuid:
        Mode|re: '^[4-7]'
    condition: setuid
---
title: Makes a program run with its owner's rights
logsource: {product: linux, category: process_creation}
detection:
    capability:
        Image: /usr/sbin/setcap
        CommandLine|contains: [cap_setuid, cap_sys_admin, cap_dac_override, cap_sys_ptrace]
    condition: capability
