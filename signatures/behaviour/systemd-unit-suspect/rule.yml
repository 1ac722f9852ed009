title: Installs a service that runs something out of place
description: >
    Wrote a unit that runs something temporary or hidden, a network tool, or a one-liner in Python, Perl or PHP.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1543.002]
falsepositives:
    - A service that checks a web address, or a program that is installed in a hidden folder.
logsource: {product: linux, category: file_event}
detection:
    unit:
        TargetFilename|re:
            - '^(/etc|/run|/var/run|/lib|/usr/lib|/usr/local/lib|/etc/xdg)/systemd/(system|user)/.'
            - '/\.(config|local/share)/systemd/user/.'
    command:
        Content|re:
            # A temporary folder, or a hidden one other than .local/bin.
            - '(?m)^\s*Exec\w+\s*=\s*[-@+!]*["'']?((/var)?/tmp/[\w.]|/dev/shm/|[\w~$%{}/-]*/\.([^l/\s]|l[^o]|lo[^c]|loc[^a]|local/[^b]))'
            - '(?m)^\s*Exec\w+\s*=.*([;&]|\b(env|nohup|exec|(ba|da)?sh|python3?|perl|php|node)( -\S+)* ) *["'']?((/var)?/tmp/[\w.]|/dev/shm/|[\w~$%{}/-]*/\.([^l/\s]|l[^o]|lo[^c]|loc[^a]|local/[^b]))'
            - '(?m)^\s*ExecStart\s*=\s*\S*(/env )?\b(python3?|perl|php) +-[a-z]*[cer] '
            - '(?m)^\s*Exec\w+\s*=.*(\b(curl|wget|nc|ncat|socat|base64) |/dev/tcp/|\bcd ((/var)?/tmp|/dev/shm)\b)'
            - '(?m)^\s*Environment=.*LD_PRELOAD=/(tmp|var/tmp|dev/shm|home)/'
    condition: unit and command
