title: Asks who the user is
description: >
    Asked which account it runs as, or who is or was logged in.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1033]
falsepositives:
    - Scripts that check that they run as root.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [whoami, id, who, w, users, logname, last, lastlog, lastb, finger, pinky]
    sessions:
        Program: loginctl
        Args|re: '^$|\b(list|show)-(sessions?|users?)\b'
    variable:
        Program: [echo, printenv]
        Args|re: '^"?\$?\{?(USER|LOGNAME|USERNAME)\}?"?$'
    condition: tool or sessions or variable
