title: Adds a cron job
description: >
    Wrote a crontab, or a file in one of cron's folders, so that a command runs again later.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1053.003]
falsepositives:
    - Any package or administrator that schedules maintenance.
logsource: {product: linux, category: file_event}
detection:
    job:
        TargetFilename: [/etc/crontab, /etc/anacrontab, '/etc/cron.d/*', '/etc/cron.hourly/*', '/etc/cron.daily/*',
            '/etc/cron.weekly/*', '/etc/cron.monthly/*', '/etc/cron.yearly/*', '/var/spool/cron/*', '/etc/crontabs/*',
            '/var/cron/tabs/*', '/etc/periodic/*']
    folder:
        Action: create_folder
    at:
        TargetFilename: ['/var/spool/cron/atjobs*', '/var/spool/cron/atspool*', '/var/spool/at/*',
            '/var/spool/atjobs/*']
    condition: job and not (folder or at)
