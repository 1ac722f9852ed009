title: Asks about the machine and its user, and then sends something out
description: >
    Asked who the user is and what the system is, and afterwards sent data to another machine, as an implant does when
    it reports in.
author: Vivarium
level: medium
tags: [attack.exfiltration, attack.t1041, attack.t1033, attack.t1082]
falsepositives:
    - An inventory agent, or an installer that registers the machine.
correlation:
    type: temporal_ordered
    rules: [survey, sent]
    timespan: 10m
---
title: Asks about the machine and its user, and then sends something out
name: survey
correlation:
    type: temporal
    rules: [user, system]
    timespan: 10m
---
title: Asks about the machine and its user, and then sends something out
name: user
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: whoami
    full:
        Program: id
        Args|re: '^$'
    condition: tool or full
---
title: Asks about the machine and its user, and then sends something out
name: system
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [hostname, hostnamectl]
        Args|re: '^(-f)?$'
    full:
        Program: uname
        Args|re: '-\w*[an]'
    condition: tool or full
---
title: Asks about the machine and its user, and then sends something out
name: sent
logsource: {product: linux, category: http_request}
detection:
    upload:
        Method: [POST, PUT, PATCH]
        BodySize|gt: 0
    in_address:
        Url|re: '\?.*[A-Za-z0-9+/%=_-]{100}'
    condition: upload or in_address
---
title: Asks about the machine and its user, and then sends something out
name: sent
logsource: {product: linux, category: network_flow}
detection:
    data:
        Protocol: [tcp, udp]
        Service: null
        Sent|gte: 32
    mail_or_files:
        Service: [smtp, ftp, irc]
    condition: data or mail_or_files
