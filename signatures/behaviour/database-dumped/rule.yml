title: Dumps a database
description: >
    Ran a program that writes out the contents of a database.
author: Vivarium
level: low
tags: [attack.collection, attack.t1213.006]
falsepositives:
    - Backups.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [mysqldump, mariadb-dump, mysqlpump, pg_dump, pg_dumpall, mongodump, mongoexport, slapcat, elasticdump]
    client:
        Program: [sqlite3, mysql, mariadb, psql, redis-cli]
        Args|re: '(?i)\.dump\b|--rdb |into outfile|select \* from'
    help:
        Args: ['--version', '--help']
    condition: (tool or client) and not help
