title: Schedules a job with cron
description: >
    Wrote a cron job that does not look like maintenance: it runs something temporary or hidden, a network tool, a
    one-liner or an unusual command, runs every minute or at boot, or an unknown program added it unasked. A package's
    job counts only if it runs something temporary, hidden or fetched.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1053.003]
falsepositives:
    - A job that reports to a monitoring service, or starts a server at boot.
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
    # It is judged under the name that it gets next.
    draft:
        TargetFilename|re: '/(crontabs/tmp\.|sed)\w{6}$'
    known:
        Content|re: '^'
    odd:
        Content|re:
            # Runs something in a temporary folder, or in a hidden one other than .local/bin.
            - '(?m)^([^#\n]*([;&(]|Exec\w*=[-@+!]*|RUN\+?=))?[ \t]*["'']?((/var)?/tmp/[\w.]|/dev/shm/|[\w~$%{}/-]*/\.([^l/\s]|l[^o]|lo[^c]|loc[^a]|local/[^b]))'
            - '(?m)^[^#\n]*\b(nohup|setsid|exec|(ba|da)?sh|python3?|perl|php|node)( -\S+)* +["'']?((/var)?/tmp/[\w.]|/dev/shm/|[\w~$%{}/-]*/\.([^l/\s]|l[^o]|lo[^c]|loc[^a]|local/[^b]))'
            - '(?m)^[ \t]*(@\w+|[\d*]\S*([ \t]+\S+){4})[ \t]+([a-z_][\w-]*[ \t]+)?["'']?((/var)?/tmp/[\w.]|/dev/shm/|[\w~$%{}/-]*/\.([^l/\s]|l[^o]|lo[^c]|loc[^a]|local/[^b]))'
            - '(?m)^[^#\n]*(\b(curl|wget|base64) .*\|\s*(\S*/)?(ba|da)?sh\b|/dev/(tcp|udp)/)'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    maintenance:
        Content|re:
            # A program given by its path, a usual tool, a script for cron's folders, or no job at all.
            - '(?m)^[ \t]*(@\w+|[\d*]\S*([ \t]+\S+){4})[ \t]+([a-z_][\w-]*[ \t]+)?"?[/~$]'
            - '(?m)^[ \t]*(@\w+|[\d*]\S*([ \t]+\S+){4})[ \t]+([a-z_][\w-]*[ \t]+)?(cd|test|\[|command|nice|ionice|flock|find|rm|tar|rsync|df|du|date|echo|logger|run-parts) '
            - '(?m)^[ \t]*(@\w+|[\d*]\S*([ \t]+\S+){4})[ \t]+([a-z_][\w-]*[ \t]+)?(systemctl|journalctl|logrotate|apt(-get)?|certbot|docker|git|\w+_?dump(all)?) '
            - '\A#!'
            - '\A(\s*#.*\n)*\s*\z'
    insistent:
        Content|re:
            - '(?m)^[ \t]*(@reboot|\*(/1)?([ \t]+\*){4})\s'
            - '(?m)^[^#\n]*\b((curl|wget|nc|ncat|netcat|socat|tftp|base64) |(python3?|perl|php) -[cer] |cd (/var)?/tmp\b|cd /dev/shm)'
    # An unknown compiled program that does so unasked, and not because its arguments say so.
    unasked:
        ImageOrigin: [sample, written, downloaded]
        Args|re: '^$'
    condition: >
        job and not (folder or at) and (known or not draft)
        and (odd or not (package_manager or package_script or (maintenance and not (insistent or unasked))))
