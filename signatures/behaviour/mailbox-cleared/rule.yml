title: Deletes or rewrites a mailbox
description: >
    Removed or wrote over local mail, where cron's and sudo's warnings arrive.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1070.008]
falsepositives:
    - A script that tidies a machine before it is imaged.
logsource: {product: linux, category: file_delete}
detection:
    mail:
        TargetFilename: ['/var/mail/?*', '/var/spool/mail/?*', '*/Maildir/cur/*', '*/Maildir/new/*']
    keeper:
        Program: [userdel, deluser, dovecot, 'exim*', procmail]
    lock:
        TargetFilename: '*.lock'
    condition: mail and not (keeper or lock)
---
title: Deletes or rewrites a mailbox
logsource: {product: linux, category: file_event}
detection:
    mail:
        TargetFilename: ['/var/mail/?*', '/var/spool/mail/?*', '*/Maildir/cur/*', '*/Maildir/new/*']
        Program: [sh, bash, dash, ash, zsh, ksh, mksh, csh, tcsh, fish, truncate, shred, sed, dd, cp, python,
            'python3*']
    condition: mail
