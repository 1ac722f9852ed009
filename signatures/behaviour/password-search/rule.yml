title: Searches files for passwords
description: >
    Searched the system's or the users' folders for words such as password, token or secret, or for files named so.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1552.001]
falsepositives:
    - An audit for secrets that were left lying about.
logsource: {product: linux, category: process_creation}
detection:
    text:
        Program: [grep, egrep, fgrep, rg, ag, ack]
    recursive:
        Args|re: '(^| )(-[a-zA-Z]*[rR]|--recursive)'
    word:
        Args|re: '(?i)passw(or)?d\b|secret|api.?key|token\b|AKIA|credential'
    names:
        Program: find
        Args|re:
            - '(?i)-i?name \S*(passw|secret|credential|\.env\b|wp-config)'
            - '(?i)-exec grep .*(passw|secret|api.?key)'
    wide:
        Args|re:
            - '(^| )(/|~\S*|"?\$HOME\S*|/(etc|home|root|opt|srv|var|var/www)/?|/home/[^/ ]+(/Documents|/\.config)?/?)( |$)'
    condition: ((text and recursive and word) or names) and wide
