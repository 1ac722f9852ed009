title: Talks to a mail server
description: >
    Spoke SMTP, or connected to the port of a POP3 or IMAP server.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1071.003]
falsepositives:
    - Scripts that mail a report.
logsource: {product: linux, category: network_flow}
detection:
    smtp:
        Service: smtp
    mailbox:
        Protocol: tcp
        DestinationPort: [110, 143, 993, 995]
        Sent|gt: 0
    condition: smtp or mailbox
