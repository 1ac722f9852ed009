title: Forces a library into every program
description: >
    Wrote /etc/ld.so.preload, whose libraries the loader puts into every program, or set LD_PRELOAD for every login.
    User-space rootkits hide this way.
author: Vivarium
level: high
tags: [attack.stealth, attack.t1574.006]
falsepositives:
    - A system-wide profiler or memory allocator.
logsource: {product: linux, category: file_event}
detection:
    preload:
        TargetFilename: /etc/ld.so.preload
    login:
        TargetFilename: [/etc/environment, /etc/profile, '/etc/profile.d/*', /etc/bash.bashrc, '*/.bashrc',
            '*/.profile', '*/.bash_profile']
        Content|re: '(?m)^\s*(export )?LD_(PRELOAD|AUDIT)='
    condition: preload or login
