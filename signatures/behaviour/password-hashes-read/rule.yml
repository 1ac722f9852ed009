title: Reads the password hashes
description: >
    Opened /etc/shadow or a copy of it with a program that has no part in logging in. Perl, and a compiled program that
    was submitted with arguments, count only if they are given that file or leave a copy of it.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1003.008]
falsepositives:
    - A backup, or an audit of the accounts.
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
    perl:
        Image: /usr/bin/perl
        TargetFilename: /etc/shadow
    # A compiled program that was submitted with arguments is taken to do what they say.
    asked:
        ImageOrigin: sample
        Args|re: '.'
    sweep:
        Image|re: '^/usr/bin/(tar|cp|grep|zip|file|(md5|sha\d+)sum)$'
    named:
        CommandLine|contains: shadow
    given:
        CommandLine|re: '/g?shadow\b'
    condition: hashes and not login_program and (named or not sweep) and (given or not (perl or asked))
---
title: Reads the password hashes
logsource: {product: linux, category: file_event}
detection:
    perl:
        Image: /usr/bin/perl
    compiled:
        ImageOrigin: sample
    copy:
        Content|re: '(?m)^root:[^:\n]*:\d{4,5}:(\d*:){5}$'
    in_place:
        TargetFilename|re: '/etc/[^/]*shadow[^/]*$'
    condition: (perl or compiled) and copy and not in_place
