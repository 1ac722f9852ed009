title: Edits the hosts file or a database's files
description: >
    Wrote /etc/hosts, or changed a database server's files with a general tool.
author: Vivarium
level: low
tags: [attack.impact, attack.t1565.001]
falsepositives:
    - A script that names a machine.
logsource: {product: linux, category: file_event}
detection:
    hosts:
        TargetFilename: /etc/hosts
    database:
        TargetFilename: ['/var/lib/mysql/?*', '/var/lib/postgresql/?*', '/var/lib/mongodb/?*']
        Program: [sed, dd, perl, truncate]
    condition: hosts or database
