title: Reads the logs
description: >
    Read or listed the system's logs.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1654]
falsepositives:
    - Monitoring, log rotation and troubleshooting.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [journalctl, dmesg, ausearch, aureport, last, lastb, lastlog, utmpdump]
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings, zcat, zgrep, ls]
        Args|contains: /var/log
    clears:
        Program: [journalctl, dmesg]
        Args|re: '--(vacuum|rotate|flush|clear)|(^| )-C'
    condition: (tool or files) and not clears
---
title: Reads the logs
logsource: {product: linux, category: file_access}
detection:
    log:
        Action: read
        TargetFilename|re:
            - '^/var/log/(auth\.log|secure|syslog|messages|kern\.log|mail\.?log|(audit|apache2|httpd|nginx)/)'
    condition: log
