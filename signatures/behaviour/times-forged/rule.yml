title: Forges a file's times
description: >
    Copied a system file's times to another file, or backdated a file that is hidden, governs or records logins, or is a
    program in a system folder. With touch, any file in a system folder counts.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1070.006]
falsepositives:
    - A reproducible build that installs into system folders.
logsource: {product: linux, category: file_change}
detection:
    times:
        Action: times
    borrowed:
        Image: /usr/bin/touch
        CommandLine|re: ' (-[acm]*r ?|--reference[= ])/(usr|s?bin|etc|lib)'
    backdated:
        TargetFilename|re:
            - '^/(var/spool/cron|dev/shm)/|^((/var)?/tmp|/etc|/usr/s?bin)/\.|/\.ssh/'
            - '^/etc/(passwd|shadow|sudoers|ld\.so\.preload|rc\.local|crontab)$'
            - '^/var/log/([wb]tmp|lastlog|auth\.log|secure|syslog|messages)$'
    system_folder:
        TargetFilename|re: '^/(etc|usr/s?bin|var/log|var/spool)/'
    by_hand:
        Image: /usr/bin/touch
    program:
        TargetType: [elf, shell, python, perl, crontab, unit]
    copier:
        Image|re: '^/usr/bin/(tar|cp|mv|install|unzip|gzip|xz|bzip2|wget|curl|dpkg|apt-get|crontab|sudo|passwd|chage|gpasswd|chfn)$|^/usr/sbin/|^/usr/lib/apt/'
    condition: times and (borrowed or (not copier and (backdated or (system_folder and (by_hand or program)))))
