title: Schedules a job that runs code from the network
description: >
    Wrote a cron job that pipes a download or decoded text to an interpreter, or connects a shell to a socket.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1053.003]
falsepositives:
    - A careless updater.
logsource: {product: linux, category: file_event}
detection:
    job:
        TargetFilename: [/etc/crontab, /etc/anacrontab, '/etc/cron.d/*', '/etc/cron.hourly/*', '/etc/cron.daily/*',
            '/etc/cron.weekly/*', '/etc/cron.monthly/*', '/etc/cron.yearly/*', '/var/spool/cron/*', '/etc/crontabs/*',
            '/var/cron/tabs/*', '/etc/periodic/*']
        Content|re:
            - '(?m)^[^#\n]*\b(curl|wget|base64) .*\|\s*(\S*/)?((ba|da)?sh|python3?|perl)\b'
            - '(?m)^[^#\n]*(/dev/tcp/|\b(nc|ncat) .*-e )'
    condition: job
