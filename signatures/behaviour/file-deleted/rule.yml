title: Deletes a file
description: >
    Removed a file with rm or a like tool, or removed a file that it had downloaded.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1070.004]
falsepositives:
    - Any script that cleans up.
logsource: {product: linux, category: file_delete}
detection:
    tool:
        Program: [rm, unlink, shred, srm, wipe, find]
    download:
        TargetOrigin: downloaded
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: (tool or download) and not (package_script or package_manager)
