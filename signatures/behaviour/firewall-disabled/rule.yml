title: Turns off the firewall
description: >
    Stopped the firewall, or had ufw let everything in.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1686]
falsepositives:
    - A script that replaces one firewall with another.
logsource: {product: linux, category: process_creation}
detection:
    manager:
        Program: [systemctl, service, chkconfig, update-rc.d, rc-service, initctl, apt, apt-get, yum, dnf, zypper]
    stop:
        Args|re: '(^| )(stop|disable|mask|kill|off|remove|purge|erase)( |$)'
    killer:
        Program: [pkill, killall]
    reload:
        Args|re: '(^| )-(s |-signal[ =])?(SIG)?(HUP|USR1|0|1)( |$)'
    target:
        Args|re: '(^|[ /])(ufw|firewalld|ip6?tables|nftables|SuSEfirewall2|shorewall)'
    ufw:
        Program: ufw
        Args|re: '(^| )(disable|logging off|default allow( incoming|$))( |$)'
    init_script:
        CommandLine|re: '/init\.d/(ufw|firewalld|ip6?tables|nftables|shorewall)\S* stop'
    removal:
        Program: [dpkg, rpm, snap, apk, rc-update]
        Args|re: '^(-[rPe]|--remove|--purge|--erase|remove|del) (\S+ )*(ufw|firewalld|ip6?tables|nftables|shorewall)'
    condition: (((manager and stop) or killer) and target and not reload) or ufw or init_script or removal
---
title: Turns off the firewall
logsource: {product: linux, category: file_event}
detection:
    masked:
        Action: link
        SourceFilename: /dev/null
        TargetFilename|re: '/systemd/system/(ufw|firewalld|ip6?tables|nftables|shorewall)[^/]*$'
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: masked and not package_script
---
title: Turns off the firewall
logsource: {product: linux, category: process_signal}
detection:
    ended:
        Foreign: true
        Signal: [2, 3, 9, 15, 19]
        TargetName|re: '^(firewalld)'
    condition: ended
---
title: Turns off the firewall
logsource: {product: linux, category: file_event}
detection:
    off_at_boot:
        TargetFilename: /etc/ufw/ufw.conf
        Existed: true
        Content|re: '(?m)^ENABLED=no'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: off_at_boot and not (package_manager or package_script)
