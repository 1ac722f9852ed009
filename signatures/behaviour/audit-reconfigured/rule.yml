title: Changes the audit system's settings
description: >
    Wrote auditd's settings or rules, outside the package manager.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1685.004]
falsepositives:
    - A script that hardens a server.
logsource: {product: linux, category: file_event}
detection:
    setting:
        TargetFilename: ['/etc/audit/?*', '/etc/audisp/?*', /etc/libaudit.conf, /etc/auditd.conf]
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    folder:
        Action: create_folder
    condition: setting and not (package_manager or folder)
