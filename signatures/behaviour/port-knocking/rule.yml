title: Knocks on ports
description: >
    Used a tool that sends, or waits for, a secret series of packets that opens a port.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1205.001]
falsepositives:
    - An administrator whose server hides its SSH port.
logsource: {product: linux, category: process_creation}
detection:
    client:
        Program: knock
        Args|re: ' \d+\S* \d+'
    other:
        Program: [knockd, fwknop, fwknopd]
    condition: client or other
