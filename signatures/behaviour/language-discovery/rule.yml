title: Asks for the system's language
description: >
    Asked for the locale or the keyboard layout.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1614.001]
falsepositives:
    - Installers that choose a language.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: locale
    settings:
        Program: localectl
        Args|re: '^(status|list-.*)?$'
    keyboard:
        Program: setxkbmap
        Args|contains: ['-query', '-print']
    variable:
        Program: [echo, printenv, grep, egrep, fgrep, rg, ag, ack]
        Args|re: '(^| )["''^]*\$?\{?(LANG|LANGUAGE|LC_[A-Z]*)=?\}?["'']?( |$)'
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: [/etc/default/locale, /etc/locale.conf, /etc/default/keyboard, /etc/vconsole.conf,
            /etc/sysconfig/language]
    condition: tool or settings or keyboard or variable or files
---
title: Asks for the system's language
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/default/locale, /etc/locale.conf, /etc/locale.gen, /etc/default/keyboard,
            /etc/vconsole.conf, /etc/sysconfig/i18n]
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
