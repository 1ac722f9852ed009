title: Changes how logins are checked
description: >
    Wrote PAM's settings or one of its modules, outside the package manager.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1556.003]
falsepositives:
    - A script that sets a password policy.
logsource: {product: linux, category: file_event}
detection:
    pam:
        TargetFilename|re:
            - '^/etc/pam\.(d/.|conf$)'
            - '^(/usr)?/lib(64)?/([^/]+/)?security/pam_'
    folder:
        Action: create_folder
    lenient:
        Content|re:
            - '(?m)^auth\s+sufficient\s+pam_permit'
            - '(?m)^[^#\n]*pam_exec.*expose_authtok'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    updater:
        Program: [pam-auth-update, authselect]
    condition: pam and not folder and (lenient or not (package_manager or package_script or updater))
