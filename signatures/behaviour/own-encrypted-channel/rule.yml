title: Opens a TLS connection by hand
description: >
    Connected with a tool that wraps any data in TLS.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1573.002]
falsepositives:
    - A check of a server's certificate.
logsource: {product: linux, category: process_creation}
detection:
    openssl:
        Program: openssl
        Args|re:
            - '^s_client .*-(quiet|ign_eof)\b'
            - '^s_server '
    ncat:
        Program: ncat
        Args|contains: '--ssl'
    socat:
        Program: socat
        Args|re: '(?i)\b(openssl|ssl)(-\w+)?:'
    condition: openssl or ncat or socat
