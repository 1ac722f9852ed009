title: Looks where passwords may be kept
description: >
    Searched some files for words such as password or token, looked for a cloud tool's folder, or opened an
    application's settings that usually hold a password.
author: Vivarium
level: informational
tags: [attack.credential-access, attack.t1552.001]
falsepositives:
    - A deployment script, or a check for secrets before a commit.
logsource: {product: linux, category: process_creation}
detection:
    text:
        Program: [grep, egrep, fgrep, zgrep, rg, ag, ack]
        Args|re: '(?i)(^|[^/\w-])(password|passwd ?[=:|]|passphrase|secret|api.?key|access.?key|token|credential)'
    policy:
        Args|re: '/etc/(pam\.d|ssh|login\.defs|security)|PasswordAuthentication'
    names:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|re: '(?i)passw|secret|credential|token|wp-config|gcloud|\.(env|aws|azure|oci|kube|docker|npmrc|my\.cnf)\b'
    scanner:
        Program: [trufflehog, gitleaks, 'lazagne*']
    condition: (text and not policy) or names or scanner
---
title: Looks where passwords may be kept
logsource: {product: linux, category: file_access}
detection:
    settings:
        Action: read
        TargetFilename|re:
            - '/(\.env(\.\w+)?|wp-config\.php|\.htpasswd|\.my\.cnf|\.smbcredentials|\.msmtprc|\.fetchmailrc|[^/]+\.tfstate)$'
            - '^/etc/(mysql/debian\.cnf|ppp/(chap|pap)-secrets|ipsec\.secrets|postfix/sasl_passwd|ldap\.secret)$'
    own_file:
        TargetOrigin: written
    condition: settings and not own_file
