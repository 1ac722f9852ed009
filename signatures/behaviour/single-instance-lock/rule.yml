title: Makes sure that only one copy of it runs
description: >
    Took a lock without waiting, or made a lock file in a temporary folder.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1480.002]
falsepositives:
    - Any job that must not overlap itself.
logsource: {product: linux, category: process_creation}
detection:
    lock:
        Program: flock
        Args|re: '(^| )(-[a-z]*n|--nonblock)'
    condition: lock
---
title: Makes sure that only one copy of it runs
logsource: {product: linux, category: file_event}
detection:
    file:
        TargetFilename|re: '^(/tmp|/var/tmp|/dev/shm|/run/lock)/[^/]*\.(lock|lck|pid)$'
        Action: [create, create_folder]
    condition: file
