title: Deletes or overwrites system logs
description: >
    Removed or wrote to a log in which the system records logins and commands.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1685.006]
falsepositives:
    - A script that tidies a machine before it is imaged.
logsource: {product: linux, category: file_delete}
detection:
    log:
        TargetFilename|re: '^/(var/log/([wb]tmp|lastlog|faillog|auth\.log|secure|syslog|messages|kern\.log|cron|audit/.|journal/.)|(var/)?run/(utmp$|log/journal/.))'
    condition: log
---
title: Deletes or overwrites system logs
logsource: {product: linux, category: file_event}
detection:
    log:
        TargetFilename|re: '^/(var/log/([wb]tmp|lastlog|faillog|auth\.log|secure|syslog|messages|kern\.log|cron|audit/.|journal/.)|(var/)?run/(utmp$|log/journal/.))'
    keeper:
        Image|re: '^/usr/(bin/(sudo|su|login|lastlog|faillog)|sbin/(runuser|user(add|mod|del)|logrotate))$'
    condition: log and not keeper
---
title: Deletes or overwrites system logs
logsource: {product: linux, category: process_creation}
detection:
    remove:
        Image: [/usr/bin/rm, /usr/bin/shred]
        CommandLine|re: ' /var/log(/?( |$)|/(\*|[wb]tmp|lastlog|auth\.log|secure|syslog|messages|audit|journal))'
    vacuum:
        Image: /usr/bin/journalctl
        CommandLine|re: '--vacuum-\w+[= ][01][sKB]?( |$)'
    condition: remove or vacuum
