title: Runs a program that exists only in memory
description: >
    Executed a file made with memfd_create, so that the program never touches a disk.
author: Vivarium
level: high
tags: [attack.stealth, attack.t1620, attack.t1027.011]
falsepositives:
    - A container runtime that runs a sealed copy of itself.
logsource: {product: linux, category: process_creation}
detection:
    in_memory:
        Image|startswith: '/memfd:'
    condition: in_memory
---
title: Runs a program that exists only in memory
logsource: {product: linux, category: file_access}
detection:
    script_in_memory:
        Action: execute
        TargetFilename|startswith: '/memfd:'
    condition: script_in_memory
