title: Schedules a job with cron
description: >
    Wrote a crontab, or a file in one of cron's folders, so that a command runs again later. A package's job counts
    only if it runs a one-liner or something in a temporary, hidden or home folder.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1053.003]
falsepositives:
    - An installer or administrator that schedules maintenance.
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
    odd:
        Content|re:
            - '(?m)^\s*((nohup|exec|(/bin/)?(ba)?sh) +|Exec=)?(/tmp/|/var/tmp/|/dev/shm/|/home/|/root/|/[\w/]+/\.\w)'
            - '(?m)^[\d*@]\S*\s.*\s(/tmp/|/var/tmp/|/dev/shm/|/home/|/root/|~/|/[\w/]+/\.\w|(\S*/)?(ba)?sh -c )'
            - '(?m)^[^#\n]*(\b(curl|wget|base64) .*\|\s*(ba)?sh\b|/dev/tcp/)'
            - 'RUN\+?=.{0,40}(/tmp/|/dev/shm/|/home/|curl |wget )'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: job and not (folder or at) and (odd or not (package_manager or package_script))
