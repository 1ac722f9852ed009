title: Encodes or encrypts a file
description: >
    Turned data into base64 or cipher text with a tool.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1027.013]
falsepositives:
    - A backup, or a script that builds a request.
logsource: {product: linux, category: process_creation}
detection:
    base:
        Program: [base64, base32, uuencode]
    openssl:
        Program: openssl
        Args|re: '^(enc|base64|aes\S+) '
    decode:
        Args|re: '(^| )(-i?d\w*|-D|--decode|--version|--help)( |$)'
    condition: (base or openssl) and not decode
