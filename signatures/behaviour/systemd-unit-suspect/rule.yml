title: Installs a service that runs something out of place
description: >
    Wrote a unit whose command is a one-liner, or names a temporary, hidden or home folder.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1543.002]
falsepositives:
    - A user's own service for a program in their home folder.
logsource: {product: linux, category: file_event}
detection:
    unit:
        TargetFilename|re:
            - '^(/etc|/run|/var/run|/lib|/usr/lib|/usr/local/lib|/etc/xdg)/systemd/(system|user)/.'
            - '/\.(config|local/share)/systemd/user/.'
    command:
        Content|re:
            - '(?m)^\s*Exec\w+\s*=(.*[\s"=>])?[-@+!]*(/tmp/|/var/tmp/|/dev/shm/|/home/|/root/|%h/|/[\w/-]+/\.\w)'
            - '(?m)^\s*ExecStart\s*=\s*\S*(/env )?\b((ba|da|z)?sh|python3?|perl|php) +-[a-z]*[cer] '
            - '(?m)^\s*Exec\w+\s*=.*(\b(curl|wget|nc|ncat|socat|base64) |/dev/tcp/)'
            - '(?m)^\s*Environment=.*LD_PRELOAD=/(tmp|var/tmp|dev/shm|home)/'
    condition: unit and command
