title: Looks for backup software
description: >
    Looked for a backup program or its service by name.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1518.002]
falsepositives:
    - A backup script that checks for its own tool.
logsource: {product: linux, category: process_creation}
detection:
    product:
        Args|re:
            - '(?i)\b(veeam|bacula|bareos|acronis|commvault|netbackup|rubrik|cohesity|urbackup|backuppc)'
            - '(?i)\b(restic|borg(backup|matic)?|duplicity|duplicati|rsnapshot|timeshift|snapper|kopia)\b'
    look:
        Program: [grep, egrep, fgrep, rg, ag, ack, pgrep, pidof, which, whereis, ls, stat, find, test, command, type,
            dpkg, dpkg-query, rpm, ps]
    service:
        Program: [systemctl, service]
        Args|re: '\b(status|is-active|is-enabled)\b'
    condition: product and (look or service)
