title: Lists the local accounts
description: >
    Printed or searched the list of accounts.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1087.001]
falsepositives:
    - Installers that check for an account.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [lslogins, lastlog, userdbctl]
    database:
        Program: getent
        Args|re: '^passwd\b'
    shell:
        Program: compgen
        Args|re: '-u\b|-A user'
    states:
        Program: passwd
        Args|re: '-Sa|-aS|-S -a|--all'
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: /etc/passwd
    homes:
        Program: ls
        Args|re: '(^| )/home/?$'
    condition: tool or database or shell or states or files or homes
