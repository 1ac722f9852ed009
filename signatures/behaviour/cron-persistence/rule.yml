title: Schedules a job with cron
description: >
    Wrote a crontab, or a file in one of the folders of cron or at, so that a command runs again later.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1053.003, attack.t1053.002]
falsepositives:
    - An installer or administrator that schedules maintenance.
logsource: {product: linux, category: file_event}
detection:
    job:
        TargetFilename|re: '^/(etc/(ana)?crontab$|etc/cron\.(d|hourly|daily|weekly|monthly|yearly)/|var/spool/(cron|at)/.)'
    condition: job
