title: Decodes a file with certutil
description: >
    Used Windows's certificate tool to turn Base64 or hexadecimal text back into a file.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1140]
falsepositives:
    - A script that carries a certificate or a small file inside itself.
logsource: {product: windows, category: process_creation}
detection:
    decoded:
        Program: certutil
        Args|re: '(?i)(^|\s)[-/]decode(hex)?\b'
    condition: decoded
