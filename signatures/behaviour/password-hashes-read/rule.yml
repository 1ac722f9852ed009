title: Reads the password hashes
description: >
    Opened /etc/shadow or a copy of it with a program that has no part in logging in.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1003.008]
falsepositives:
    - A backup or an audit written in a scripting language.
logsource: {product: linux, category: file_access}
detection:
    hashes:
        TargetFilename|re: '^/(etc/(g?shadow-?|master\.passwd|security/opasswd)|var/backups/g?shadow\.bak)$'
    login_program:
        ImageOrigin: guest
        Image|re:
            - '^/usr/bin/(sudo|su|login|passwd|chage|chfn|chsh|expiry|gpasswd|newgrp|crontab|systemd-sysusers)$'
            - '^/usr/sbin/(cron|runuser|unix_chkpwd|(user|group)(add|mod|del)|ch(g)?passwd|newusers|pwck|grpck)$'
            - '^/usr/lib/systemd/systemd$'
    # Perl reads it whenever a script looks an account up.
    system_script:
        Image: /usr/bin/perl
        CommandLine|re: '^\S*perl( -w)? /usr/(s?bin|share)/'
    sweep:
        Image|re: '^/usr/bin/(tar|cp|grep|zip|file|(md5|sha\d+)sum)$'
    named:
        CommandLine|contains: shadow
    condition: hashes and not (login_program or system_script) and (named or not sweep)
