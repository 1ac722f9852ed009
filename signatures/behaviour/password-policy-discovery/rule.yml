title: Reads the password policy
description: >
    Asked how long and how old a password may be, or when an account is locked.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1201]
falsepositives:
    - A compliance check.
logsource: {product: linux, category: process_creation}
detection:
    ageing:
        Program: chage
        Args|re: '(^| )(-l|--list)\b'
    state:
        Program: passwd
        Args|re: '(^| )(-S|--status)'
    domain:
        Program: [rpcclient, ipa, samba-tool]
        Args|contains: [getdompwinfo, pwpolicy-show, 'passwordsettings show']
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: [/etc/login.defs, pwquality.conf, faillock.conf, pwhistory.conf, pam.d/common-password,
            pam.d/system-auth, pam.d/password-auth]
    condition: ageing or state or domain or files
