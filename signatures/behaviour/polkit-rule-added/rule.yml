title: Lets users act as root through polkit
description: >
    Wrote a polkit rule that grants actions without a password, outside the package manager.
author: Vivarium
level: medium
tags: [attack.privilege-escalation, attack.t1548]
falsepositives:
    - A script that sets up a kiosk.
logsource: {product: linux, category: file_event}
detection:
    grant:
        TargetFilename: '*/polkit-1/*'
        Content|contains: [polkit.Result.YES, 'ResultAny=yes', 'ResultActive=yes']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: grant and not package_manager
