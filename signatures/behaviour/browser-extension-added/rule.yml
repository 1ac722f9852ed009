title: Installs a browser extension
description: >
    Put an extension in a browser's profile, forced one by policy, or started a browser with one.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1176.001]
falsepositives:
    - A script that sets up company desktops.
logsource: {product: linux, category: file_event}
detection:
    profile:
        TargetFilename: ['*/.mozilla/*/extensions/*', '*/.mozilla/extensions/*',
            '*/.config/google-chrome/*Extensions/*', '*/.config/chromium/*Extensions/*',
            '/opt/google/chrome/extensions/*', '/usr/share/google-chrome/extensions/*']
    policy:
        TargetFilename: ['/etc/*/policies/*', '*/distribution/policies.json']
        Content|contains: [ExtensionInstallForcelist, force_installed]
    folder:
        Action: create_folder
    browser:
        Program: ['firefox*', 'chrom*']
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: (profile or policy) and not (folder or browser or package_manager)
---
title: Installs a browser extension
logsource: {product: linux, category: process_creation}
detection:
    option:
        Program: ['chrom*', 'google-chrome*', 'microsoft-edge*', 'brave*']
        Args|re: '--load-extension'
    condition: option
