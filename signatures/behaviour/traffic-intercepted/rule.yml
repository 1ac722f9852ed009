title: Runs a tool that puts itself between other machines
description: >
    Started a program that forges ARP, DNS or DHCP answers, or strips TLS, to have traffic pass through it.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1557]
falsepositives:
    - A penetration test.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [arpspoof, ettercap, bettercap, dnsspoof, dnschef, responder, Responder.py, mitm6, sslstrip, sslsplit,
            yersinia, dhcpstarv, ntlmrelayx.py, impacket-ntlmrelayx, ssh-mitm]
    help:
        Args: ['--version', '--help', '-h']
    condition: tool and not help
