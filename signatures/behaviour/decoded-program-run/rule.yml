title: Decodes a program and runs it
description: >
    Decoded base64, hex or cipher text, and soon executed a file that it had put in a temporary folder.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1140]
falsepositives:
    - An installer that carries its program as text.
correlation:
    type: temporal_ordered
    rules: [decoded, run]
    timespan: 10s
---
title: Decodes a program and runs it
name: decoded
logsource: {product: linux, category: process_creation}
detection:
    base:
        Program: [base64, base32]
        Args|re: '(^| )(-d\w*|--decode)'
    hex:
        Program: xxd
        Args|re: '(^| )-r'
    openssl:
        Program: openssl
        Args|re: '^(enc|base64|aes\S+) (.* )?-d\b'
    uu:
        Program: uudecode
    condition: base or hex or openssl or uu
---
title: Decodes a program and runs it
name: run
logsource: {product: linux, category: file_access}
detection:
    dropped:
        Action: execute
        TargetOrigin: [written, downloaded]
        TargetFilename|startswith: [/tmp/, /var/tmp/, /dev/shm/]
    condition: dropped
