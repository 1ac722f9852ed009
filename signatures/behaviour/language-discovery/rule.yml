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
        Args|re: '(^| )["''^]*\$?\{?(LANG|LANGUAGE|LC_ALL)\}?["'']?( |$)'
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: [/etc/default/locale, /etc/locale.conf, /etc/default/keyboard, /etc/vconsole.conf,
            /etc/sysconfig/language]
    condition: tool or settings or keyboard or variable or files
