title: Reads the user's mail
description: >
    Opened a mailbox, or the folders of a mail program.
author: Vivarium
level: low
tags: [attack.collection, attack.t1114]
falsepositives:
    - Mail programs and backups.
logsource: {product: linux, category: file_access}
detection:
    mailbox:
        Action: read
        TargetFilename|re:
            - '^/var/(spool/)?mail/[^/]+'
            - '/(Maildir|\.local/share/(evolution/mail|local-mail))/'
            - '/\.thunderbird/.*/(Imap)?Mail/'
            - '^/(root|home/[^/]+)/mbox$'
    client:
        Program: [thunderbird, mail, mailx, mutt, neomutt, dovecot, userdel]
    condition: mailbox and not client
