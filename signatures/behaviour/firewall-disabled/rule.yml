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
        Args|re: '(^| )(disable|logging off|default allow incoming)( |$)'
    condition: (((manager and stop) or killer) and target and not reload) or ufw
