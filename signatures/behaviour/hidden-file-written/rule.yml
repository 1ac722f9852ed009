title: Makes a hidden file or folder
description: >
    Made a file or a folder whose name begins with a dot.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1564.001]
falsepositives:
    - Any program that keeps settings in the home folder.
logsource: {product: linux, category: file_event}
detection:
    hidden:
        Action: [create, create_folder, rename, link]
        TargetFilename|re: '/\.[^/]+$'
    tried:
        Action: write
        Refused: true
        TargetFilename|re: '/\.[^/]+$'
    usual:
        TargetFilename: ['*/.cache', '*/.config', '*/.local', '*/.ssh', '*/.gnupg', '*/.git*', '*.lock', '*/.#*',
            '*/.wget-hsts', '*/.sudo_as_admin_successful', '*/.*_history']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: (hidden or tried) and not (usual or package_manager)
