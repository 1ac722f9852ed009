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
    condition: (debian or rpm or managers or lookup or version) and not packaging
