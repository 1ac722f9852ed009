title: Has the mail server run a program
description: >
    Wrote an alias or a forwarding file that pipes arriving mail to a command.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1505.002]
falsepositives:
    - A ticket system or a mail filter.
logsource: {product: linux, category: file_event}
detection:
    pipe:
        TargetFilename: [/etc/aliases, /etc/mail/aliases, /etc/postfix/aliases, '*/.forward']
        Content|re: '(?m)^([^#\n]*[:,])?\s*"?\|'
    condition: pipe
