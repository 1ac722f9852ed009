title: Runs a password cracker
description: >
    Started a program that recovers passwords from their hashes.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1110.002]
falsepositives:
    - An audit of the passwords' strength.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [john, hashcat, unshadow, ophcrack, fcrackzip, pdfcrack, aircrack-ng, ssh2john, zip2john]
    help:
        Args: ['--version', '--help', '-h']
    condition: tool and not help
