title: Looks for security software
description: >
    Looked for an antivirus or monitoring agent by name, or asked whether SELinux, AppArmor, auditing or a firewall is
    on.
author: Vivarium
level: informational
tags: [attack.discovery, attack.t1518.001]
falsepositives:
    - Compliance checks, and installers that adapt to SELinux.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [getenforce, sestatus, selinuxenabled, aa-status, apparmor_status, aa-enabled]
    rules:
        Program: [auditctl, ufw, firewall-cmd]
        Args|re: '^(-[ls]|status|--state)\b'
    product:
        Args|re:
            - '(?i)\b(falcon-?sensor|falconctl|crowdstrike|sentinel(one|ctl|agent)|cbagent|carbonblack|mdatp|wdavdaemon)'
            - '(?i)\b(clamav|clamd|clamscan|sophos|kesl|mcafee|ds_agent|cylance|aliyundun|yunjing|rkhunter|chkrootkit)'
            - '(?i)\b(osquery|wazuh|ossec|auditd|auditbeat|elastic-(agent|endpoint)|falco|sysmon|tripwire|splunkd|snort|suricata)'
            - '(?i)\b(falcon|cbdaemon|filebeat|packetbeat|qualys|nessus|tanium|fail2ban|apparmor|selinux|firewalld|ufw)'
    look:
        Program: [grep, egrep, fgrep, rg, ag, ack, pgrep, pidof, which, whereis, ls, stat, find, test, command, type,
            dpkg, dpkg-query, rpm, ps]
    service:
        Program: [systemctl, service]
        Args|re: '\b(status|is-active|is-enabled)\b'
    condition: tool or rules or (product and (look or service))
---
title: Looks for security software
logsource: {product: linux, category: file_access}
detection:
    file:
        Action: read
        TargetFilename: [/sys/fs/selinux/enforce, /etc/selinux/config, '/sys/kernel/security/*',
            '/sys/module/apparmor/*', '/etc/audit/*', '/etc/ufw/*', '/var/log/ufw.log*']
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, grep,
            egrep, fgrep, awk, gawk, mawk, sed, tr, wc, cp, 'python*', perl, 'php*', node, ruby, sh, dash, bash]
    own_program:
        ImageOrigin: [sample, written, downloaded]
    condition: file and (reader or own_program)
