title: Lists the installed software
description: >
    Asked a package manager what is installed, or looked for a program or its version.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1518]
falsepositives:
    - Installers and build scripts.
logsource: {product: linux, category: process_creation}
detection:
    debian:
        Program: [dpkg, dpkg-query]
        Args|re: '(^| )(-[lsW]|--(list|status|show|get-selections))( |$)'
    rpm:
        Program: [rpm, pacman]
        Args|re: '(^| )(-[qQ]|--query)'
    managers:
        Program: [apt, yum, dnf, zypper, snap, flatpak, pip, pip3, npm, gem, apk]
        Args|re: '(^| )(list|freeze|packages|--installed\S*)( |$)'
    lookup:
        Program: [which, whereis]
    version:
        Program: [gcc, python, python3, perl, java, php, ruby, node, go, docker, openssl, sudo, nginx, apache2, httpd,
            mysql]
        Args|re: '^(--?version|version|-[vV])$'
    packaging:
        ParentCommandLine|contains: /var/lib/dpkg/
    folders:
        Program: ls
        Args|re: '(^| )/(opt|snap|usr(/local)?/s?bin|usr/share/applications)/?( |$)'
    commands:
        Program: compgen
        Args|re: '-c\b'
    marks:
        Program: [apt-mark, apt-cache]
        Args|re: '^(show(manual|auto)|policy)'
    condition: ((debian or rpm or managers or lookup or version) and not packaging) or folders or commands or marks
---
title: Lists the installed software
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/var/lib/dpkg/status, '/var/lib/rpm/*', /var/log/dpkg.log, /var/log/apt/history.log]
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
