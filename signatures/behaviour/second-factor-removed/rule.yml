title: Removes a second factor from logins
description: >
    Deleted a user's one-time password or security key settings, or edited their module out of PAM.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1556.006]
falsepositives:
    - An administrator who resets a lost token.
logsource: {product: linux, category: file_delete}
detection:
    secret:
        TargetFilename: ['*/.google_authenticator', '*/Yubico/u2f_keys', /etc/u2f_mappings, /etc/users.oath,
            '/etc/duo/*.conf']
    condition: secret
---
title: Removes a second factor from logins
logsource: {product: linux, category: process_creation}
detection:
    edit:
        Program: sed
        Args|re: '-i.*pam_(google_authenticator|duo|u2f|oath|yubico).*(/d\b|/#)'
    condition: edit
