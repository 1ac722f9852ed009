title: Asks for the time
description: >
    Asked for the time, the time zone or the time since the start.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1124]
falsepositives:
    - Any script that writes a log.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [date, hwclock, timedatectl, uptime, zdump, ntpq, ntpstat, chronyc, ntpdate, sntp, rdate]
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: [/etc/timezone, /proc/uptime, /proc/driver/rtc]
    sets_or_converts:
        Args|re: '(^| )(-[sdrw]|--(set|date|reference|systohc)|set-)'
    condition: (tool or files) and not sets_or_converts
---
title: Asks for the time
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/timezone, /etc/adjtime, /proc/uptime, /proc/driver/rtc, '/sys/*/rtc0/*']
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
