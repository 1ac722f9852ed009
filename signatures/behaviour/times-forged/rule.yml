title: Forges a file's times
description: >
    Copied a system file's times to another file, or backdated a file that is hidden or lies in a system folder.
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
        TargetFilename|re: '^/(etc|usr/s?bin|var/log|var/spool|dev/shm)/|^(/var)?/tmp/\.|/\.ssh/'
    copier:
        Image|re: '^/usr/bin/(tar|cp|mv|install|unzip|gzip|xz|bzip2|wget|curl|dpkg|apt-get|crontab|sudo|passwd|chage|gpasswd|chfn)$|^/usr/sbin/|^/usr/lib/apt/'
    condition: times and (borrowed or (backdated and not copier))
