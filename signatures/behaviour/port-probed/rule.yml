title: Tests whether a port is open
description: >
    Connected to a port only to see whether something answers.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1046]
falsepositives:
    - Health checks, and scripts that wait for a service.
logsource: {product: linux, category: process_creation}
detection:
    netcat:
        Program: [nc, ncat, netcat, nc.openbsd, nc.traditional]
        Args|re: '(^| )-[a-y46]*z'
    keys:
        Program: ssh-keyscan
    shell:
        Program: [bash, timeout]
        Args|re: '-c ["'']?(echo\s*|:\s*)?[<>]\s*/dev/tcp/'
    banner:
        Program: telnet
        Args|re: '^\S+ \d+$'
    others:
        Program: [nping, hping3, tcping, rpcinfo, avahi-browse]
    condition: netcat or keys or shell or banner or others
