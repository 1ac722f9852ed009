title: Decodes or decrypts data
description: >
    Turned base64, hex or encrypted text back into what it stood for.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1140]
falsepositives:
    - A script that handles keys or embedded files.
logsource: {product: linux, category: process_creation}
detection:
    base:
        Program: [base64, base32, basenc]
        Args|re: '(^| )(-i?d\w*|-D|--decode)'
    hex:
        Program: xxd
        Args|re: '(^| )-p?r'
    openssl:
        Program: openssl
        Args|re: '^(enc|base64|aes\S+|des\S*) (.* )?-d\b'
    uu:
        Program: [uudecode, b64decode]
    inline:
        Program: [python, 'python2*', 'python3*', perl, php, ruby]
        Args|re: 'b64decode|decode_base64|base64_decode|decodebytes|unhexlify|fromhex'
    condition: base or hex or openssl or uu or inline
