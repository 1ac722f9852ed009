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
    tool:
        Program: [faillock, pam_tally2, pwscore]
    directory:
        Program: ldapsearch
        Args|re: '(?i)pwdPolicy|m(in|ax)Pwd|lockoutThreshold'
    condition: ageing or state or domain or files or tool or directory
---
title: Reads the password policy
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/login.defs, '/etc/security/pwquality.conf*', /etc/security/faillock.conf,
            /etc/security/pwhistory.conf, /etc/pam.d/common-password, /etc/pam.d/common-auth, /etc/pam.d/passwd,
            '/etc/pam.d/system-auth*', '/etc/pam.d/password-auth*', /etc/default/useradd, /etc/login.conf]
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
