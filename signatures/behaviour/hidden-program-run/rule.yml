title: Runs a hidden or disguised program
description: >
    Executed a file of its own making that is hidden in a temporary folder, lies in shared memory, or is named
    like a kernel thread.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1564.001, attack.t1036.005]
falsepositives:
    - A build in a temporary folder that keeps its programs in a hidden one.
logsource: {product: linux, category: file_access}
detection:
    dropped:
        Action: execute
        TargetOrigin: [written, downloaded]
    hidden:
        TargetFilename|re:
            - '^(/var)?/tmp/\.|^/dev/shm/|/\.[^/]+$'
            - '/\[?(kworker|kthreadd|ksoftirqd|kswapd)[^/]*$'
    condition: dropped and hidden
---
title: Runs a hidden or disguised program
logsource: {product: linux, category: process_creation}
detection:
    kernel_thread_name:
        CommandLine|re: '^\[(kworker|kthreadd|ksoftirqd|kswapd|migration|rcu_)'
    condition: kernel_thread_name
