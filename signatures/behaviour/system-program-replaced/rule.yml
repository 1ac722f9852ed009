title: Writes over the system's programs
description: >
    Wrote among the programs or the login modules that belong to the package manager.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1554, attack.t1556.003]
falsepositives:
    - An installer that uses /usr/bin rather than /usr/local/bin.
logsource: {product: linux, category: file_event}
detection:
    program:
        TargetFilename|re: '^((/usr)?/s?bin/.|/etc/pam\.d/.|(/usr)?/lib(64)?/([^/]+/)?security/pam_)'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/update-alternatives]
    condition: program and not package_manager
