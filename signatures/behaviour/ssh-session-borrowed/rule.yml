title: Looks for SSH sessions to borrow
description: >
    Searched for the sockets of SSH agents or of shared connections, through which it could log in as their owners.
author: Vivarium
level: medium
tags: [attack.lateral-movement, attack.t1563.001]
falsepositives:
    - A script that finds its own agent again.
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, ls]
        Args|re:
            - /tmp/ssh-
            - '-i?name \S*agent\.\*'
            - '-path \S*ssh-\S*agent'
    environments:
        Program: [grep, egrep, fgrep, rg, ag, ack]
        Args|re: 'SSH_AUTH_SOCK.* /proc/'
    condition: search or environments
