title: Asks where the machine is
description: >
    Asked for the time zone, or asked a service that places an address on the map.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1614]
falsepositives:
    - Installers that choose a mirror, and weather programs.
logsource: {product: linux, category: process_creation}
detection:
    zone:
        Program: [cat, tac, head, tail, less, more, grep, egrep, awk, gawk, sed, cut, sort, strings, readlink, ls,
            realpath]
        Args|contains: [/etc/timezone, /etc/localtime, /etc/sysconfig/clock]
    settings:
        Program: timedatectl
        Args|re: '^(status|show.*)?$'
    offset:
        Program: date
        Args|re: '^["'']?\+%:?[zZ]["'']?$'
    tool:
        Program: [geoiplookup, mmdblookup]
    variable:
        Program: [printenv, grep, egrep]
        Args|re: '(^| )\^?(TZ=?|Time ?zone)( |$)'
    condition: zone or settings or offset or tool or variable
---
title: Asks where the machine is
logsource: {product: linux, category: dns_query}
detection:
    service:
        QueryName|re: '(?i)(^|\.)(ipinfo|ip-api|ipapi|ipwho|ipwhois|ipgeolocation|geoip|freegeoip|geoplugin|geojs)\.'
    condition: service
---
title: Asks where the machine is
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/etc/timezone, /etc/sysconfig/clock]
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
