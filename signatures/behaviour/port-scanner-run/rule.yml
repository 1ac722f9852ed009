title: Runs a port scanner
description: >
    Started a program that is made to find the services of other machines.
author: Vivarium
level: medium
tags: [attack.discovery, attack.t1046]
falsepositives:
    - An administrator's audit of a network.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [nmap, masscan, zmap, zgrab, zgrab2, rustscan, naabu, unicornscan, pnscan, fscan]
    help:
        Args|re: '^(-V|-h|--version|--help)?$'
    no_ports:
        Program: nmap
        Args|re: '(^| )-s[nPL]( |$)'
    condition: tool and not (help or no_ports)
