title: Schedules a job with at
description: >
    Queued a command to run once at a later time.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1053.002]
falsepositives:
    - An administrator who defers a task.
logsource: {product: linux, category: process_creation}
detection:
    queue:
        Program: at
        Args|re: '.'
    batch:
        Program: batch
    query:
        Args|re: '^-[lcrdVh]'
    condition: (queue or batch) and not query
---
title: Schedules a job with at
logsource: {product: linux, category: file_event}
detection:
    job:
        TargetFilename: ['/var/spool/cron/atjobs*', '/var/spool/cron/atspool*', '/var/spool/at/*',
            '/var/spool/atjobs/*']
    folder:
        Action: create_folder
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: job and not (folder or package_manager or package_script)
