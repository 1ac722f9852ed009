title: Opens the password hashes, as account tools do
description: >
    Perl, or a compiled program that was submitted with arguments, opened /etc/shadow.
author: Vivarium
level: low
tags: [attack.credential-access, attack.t1003.008]
falsepositives:
    - Any Perl script that looks an account up, and any tool that manages accounts.
logsource: {product: linux, category: file_access}
detection:
    hashes:
        TargetFilename|re: '^/(etc/(g?shadow-?|master\.passwd|security/opasswd)|var/backups/g?shadow\.bak)$'
    perl:
        Image: /usr/bin/perl
    # A compiled program that was submitted with arguments is taken to do what they say.
    asked:
        ImageOrigin: sample
        Args|re: '.'
    system_script:
        CommandLine|re: '^\S*perl( -w)? /usr/(s?bin|share)/'
    condition: hashes and ((perl and not system_script) or asked)
