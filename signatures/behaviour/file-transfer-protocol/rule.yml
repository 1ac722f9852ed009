title: Talks to a file server
description: >
    Spoke FTP or TFTP to another machine.
author: Vivarium
level: informational
tags: [attack.command-and-control, attack.t1071.002]
falsepositives:
    - Mirrors and backups.
logsource: {product: linux, category: network_flow}
detection:
    ftp:
        Service: ftp
    tftp:
        Protocol: udp
        DestinationPort: 69
    condition: ftp or tftp
