title: Changes the system log's settings
description: >
    Wrote the settings of syslog or the journal, outside the package manager.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - A script that sets up logging.
logsource: {product: linux, category: file_event}
detection:
    setting:
        TargetFilename: [/etc/rsyslog.conf, '/etc/rsyslog.d/?*', /etc/syslog.conf, '/etc/syslog-ng/?*',
            '/etc/systemd/journald.conf*']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: setting and not (package_manager or package_script)
