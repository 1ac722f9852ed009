title: Steers the loader to a library of its choice
description: >
    Named a library in LD_PRELOAD, or had a stock program load one that the run wrote.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1574.006]
falsepositives:
    - A profiler, or a test that fakes the time.
logsource: {product: linux, category: process_creation}
detection:
    variable:
        CommandLine|re: '\bLD_(PRELOAD|AUDIT)=\S'
    option:
        Program: ['ld-linux*', ld.so]
        Args|re: '--preload'
    condition: variable or option
---
title: Steers the loader to a library of its choice
logsource: {product: linux, category: file_access}
detection:
    loaded:
        Action: read
        TargetOrigin: [written, downloaded]
        TargetFilename|re: '\.so(\.\d+)*$'
        Program: [ls, ps, id, whoami, 'true', echo, sleep, uname, date]
    condition: loaded
