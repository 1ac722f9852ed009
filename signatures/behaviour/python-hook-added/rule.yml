title: Adds code to the start of every Python program
description: >
    Wrote sitecustomize, usercustomize, or a .pth file with an import line.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1546.018]
falsepositives:
    - Coverage tools and editable installs.
logsource: {product: linux, category: file_event}
detection:
    module:
        TargetFilename: ['*/sitecustomize.py', '*/usercustomize.py']
    path_file:
        TargetFilename: '*-packages/*.pth'
        Content|re: '(?m)^import[ \t]'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    usual:
        TargetFilename: ['*/distutils-precedence.pth', '*-nspkg.pth', '*/__editable__*', '*/_virtualenv.pth',
            '*/easy-install.pth']
    condition: (module or path_file) and not (package_manager or usual)
