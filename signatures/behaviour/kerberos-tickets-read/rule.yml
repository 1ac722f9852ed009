title: Reaches for Kerberos tickets
description: >
    Opened or searched for a ticket cache with a program that is not one of Kerberos's clients.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1558.005]
falsepositives:
    - A program that logs in with Kerberos.
logsource: {product: linux, category: file_access}
detection:
    cache:
        Action: read
        TargetFilename|re:
            - '^/(tmp|run/user/\d+)/krb5cc'
            - '^/var/lib/sss/(db/ccache_|secrets/)'
    client:
        Program: [kinit, klist, kdestroy, kvno, ssh, curl, ldapsearch, smbclient, sssd]
    condition: cache and not client
---
title: Reaches for Kerberos tickets
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind, ls, cp]
        Args|contains: [krb5cc, .ccache/krb]
    condition: search
