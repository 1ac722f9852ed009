title: Deletes or overwrites system logs
description: >
    Removed, moved away or wrote to a log in which the system records logins and commands. Old logs that were rotated
    out do not count.
author: Vivarium
level: medium
# Stealth, as a shell's history is, so that wiping traces counts once.
tags: [attack.stealth, attack.t1685.006, attack.t1070]
falsepositives:
    - A script that tidies a machine before it is imaged.
logsource: {product: linux, category: file_delete}
detection:
    log:
        TargetFilename|re:
            - '^/var/log/([wb]tmp|lastlog|faillog|tallylog|auth\.log|secure|syslog|messages|kern\.log)'
            - '^/var/log/(cron($|\.)|audit/.|journal/.|daemon\.log|user\.log|maillog|boot\.log|sudo\.log|dmesg)'
            - '^/(var/)?run/(utmp$|log/journal/.)'
    rotation:
        Program: logrotate
    rotated:
        TargetFilename|re: '([.-]\d+|\.(gz|xz|bz2|zst|old)|@[^/]*\.journal~?)$'
    condition: log and not (rotation or rotated)
---
title: Deletes or overwrites system logs
logsource: {product: linux, category: file_event}
detection:
    log:
        TargetFilename|re:
            - '^/var/log/([wb]tmp|lastlog|faillog|tallylog|auth\.log|secure|syslog|messages|kern\.log)'
            - '^/var/log/(cron($|\.)|audit/.|journal/.|daemon\.log|user\.log|maillog|boot\.log|sudo\.log|dmesg)'
            - '^/(var/)?run/(utmp$|log/journal/.)'
    keeper:
        Image|re: '^/usr/(bin/(sudo|su|login|lastlog|faillog)|sbin/(runuser|user(add|mod|del)|logrotate|rsyslogd))$'
    systemd:
        Image|startswith: /usr/lib/systemd/
    rotated:
        TargetFilename|re: '([.-]\d+|\.(gz|xz|bz2|zst|old)|@[^/]*\.journal~?)$'
    condition: log and not (keeper or systemd or rotated)
---
title: Deletes or overwrites system logs
logsource: {product: linux, category: process_creation}
detection:
    remove:
        Program: [rm, shred, unlink, truncate]
        Args|re: '(^| )/var/log(/?( |$)|/(\*(\.log)?|[wb]tmp|lastlog|auth\.log|secure|syslog|messages)\*?( |$)|/(audit|journal))'
    vacuum:
        Program: journalctl
        Args|re: '--vacuum-\w+[= ][01][smKBM]?( |$)'
    kernel:
        Program: dmesg
        Args|re: '(^| )(-[cC]|--clear|--read-clear)( |$)'
    condition: remove or vacuum or kernel
---
title: Deletes or overwrites system logs
logsource: {product: linux, category: file_rename}
detection:
    log:
        SourceFilename|re: '^/var/log/([wb]tmp|lastlog|faillog|auth\.log|secure|syslog|messages|kern\.log|audit(/audit\.log)?|journal)$'
    kept_beside:
        TargetFilename|startswith: /var/log/
    rotation:
        Program: [logrotate, savelog]
    condition: log and not (kept_beside or rotation)
