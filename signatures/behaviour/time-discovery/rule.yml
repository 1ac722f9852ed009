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
        Program: [date, hwclock, timedatectl, uptime, zdump, ntpq, ntpstat, chronyc]
    files:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings]
        Args|contains: [/etc/timezone, /proc/uptime, /proc/driver/rtc]
    sets_or_converts:
        Args|re: '(^| )(-[sdrw]|--(set|date|reference|systohc)|set-)'
    condition: (tool or files) and not sets_or_converts
