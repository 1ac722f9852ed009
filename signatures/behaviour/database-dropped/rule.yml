title: Drops a database
description: >
    Told a database server to delete a whole database.
author: Vivarium
level: low
tags: [attack.impact, attack.t1485]
falsepositives:
    - A script that resets test data.
logsource: {product: linux, category: process_creation}
detection:
    sql:
        Program: [mysql, mariadb, psql, mongo, mongosh, redis-cli]
        Args|re: '(?i)drop ?database|flushall'
    tool:
        Program: dropdb
    condition: sql or tool
