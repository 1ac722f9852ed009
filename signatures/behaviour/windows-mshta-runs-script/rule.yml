title: Has mshta run remote or inline script
description: >
    Gave Windows's host for HTML applications an address, or script on its command line.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1218.005]
falsepositives:
    - A batch file that shows a message or asks for elevation this way.
logsource: {product: windows, category: process_creation}
detection:
    script:
        Program: mshta
        Args|contains: ['http://', 'https://', 'javascript:', 'vbscript:', 'about:']
    condition: script
