title: Reaches for private keys
description: >
    Opened or searched for a private SSH or GnuPG key with a program that does not use such keys, whether or not it
    exists.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1552.004]
falsepositives:
    - A backup of a home folder, or a program with an SSH library of its own.
logsource: {product: linux, category: file_access}
detection:
    key:
        TargetFilename|re:
            - '/\.ssh/+(id_[^./]+|identity|[^/]+\.(pem|key))$'
            - '^/etc/ssh/ssh_host_\w+_key$'
            - '/\.gnupg/(secring\.gpg|private-keys-v1\.d/.+)$'
    own_file:
        TargetOrigin: written
        Image: /usr/bin/openssl
    ssh_client:
        Image|re: '^/usr/bin/ssh(-add|-agent|-keygen)?$'
    owner:
        ImageOrigin: guest
        Program: [gpg, gpg2, gpg-agent, sshd]
    walk:
        Action: list
        Refused: false
    # A backup of a whole home folder.
    sweep:
        Program: [tar, rsync, zip, borg, restic]
        CommandLine|re: ' (/home(/[^/ ]+)?|/root)/?( |$)'
    aimed:
        CommandLine|re: ' ([^ -]\S*/)?\.\w| -[T@]|files-from'
    condition: key and not (own_file or ssh_client or owner) and not walk and (aimed or not sweep)
---
title: Reaches for private keys
logsource: {product: linux, category: process_creation}
detection:
    by_name:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|re:
            - 'id_(rsa|ed25519|ecdsa|dsa|\*)'
            - 'secring\.gpg'
    by_content:
        Program: [grep, egrep, fgrep, rg, ag, ack]
        Args|re: '(^| )-\w*[rRl].*PRIVATE KEY'
    export:
        Program: [gpg, gpg2]
        Args|contains: '--export-secret'
    condition: by_name or by_content or export
