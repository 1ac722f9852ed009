title: Adds a database routine that runs commands
description: >
    Created a stored function from a native library or in an untrusted language.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1505.001]
falsepositives:
    - An installer of a database extension.
logsource: {product: linux, category: process_creation}
detection:
    routine:
        Program: [mysql, mariadb, psql, sqlcmd]
        Args|re:
            - '(?is)create (or replace )?function .*(soname|plpython3?u|plperlu|libc\.so)'
            - '(?i)sp_procoption|xp_cmdshell'
    condition: routine
