title: Installs a package that has a cron job
description: >
    The package manager or a package's script put a file in one of cron's folders.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1053.003]
falsepositives:
    - Any package with daily maintenance.
logsource: {product: linux, category: file_event}
detection:
    job:
        TargetFilename: [/etc/crontab, /etc/anacrontab, '/etc/cron.d/*', '/etc/cron.hourly/*', '/etc/cron.daily/*',
            '/etc/cron.weekly/*', '/etc/cron.monthly/*', '/etc/cron.yearly/*', '/var/spool/cron/*', '/etc/crontabs/*',
            '/var/cron/tabs/*', '/etc/periodic/*']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    folder:
        Action: create_folder
    condition: job and (package_manager or package_script) and not folder
