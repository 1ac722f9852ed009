title: Searches a shell's history for secrets
description: >
    Searched a history file for passwords, tokens or the commands that take them.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1552.003]
falsepositives:
    - An audit for secrets that were left lying about.
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [grep, egrep, fgrep, rg, ag, ack, awk, sed]
        Args|contains: [_history, HISTFILE]
        Args|re: '(?i)pass|secret|token|api.?key|mysql|\bssh\b'
    condition: search
