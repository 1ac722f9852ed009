title: Turns on a service for logging in from afar
description: >
    Enabled or started an SSH, telnet or remote desktop server.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1133]
falsepositives:
    - A script that sets up a server.
logsource: {product: linux, category: process_creation}
detection:
    service:
        Program: [systemctl, service, chkconfig, update-rc.d, rc-service, initctl]
        Args|re:
            - '(^| )(enable|start) (\S+ )*(sshd?|dropbear|telnetd?|xrdp)\b'
            - '^(sshd?|dropbear|telnetd?|xrdp) (start|on|enable)'
    server:
        Program: [sshd, dropbear]
        Args|re: '(^| )-p ?\d'
    telnet:
        Program: [telnetd, utelnetd]
    condition: service or server or telnet
