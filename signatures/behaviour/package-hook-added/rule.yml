title: Hooks the package manager
description: >
    Wrote a setting or a plug-in by which the package manager runs a command whenever it works.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1546.016]
falsepositives:
    - A tool that takes snapshots or restarts services after updates.
logsource: {product: linux, category: file_event}
detection:
    hook:
        TargetFilename: ['/etc/apt/apt.conf*', '/etc/dpkg/dpkg.cfg*']
        Content|re: '(?i)(pre|post)-invoke|pre-install-pkgs'
    plugin:
        TargetFilename: ['/usr/lib/yum-plugins/*.py', '*/dnf-plugins/*.py', '/usr/lib/zypp/plugins/*/*',
            '/var/lib/dpkg/info/*.postinst', '/var/lib/dpkg/info/*.preinst']
    odd:
        Content|re: 'Invoke.*(/dev/shm/|/dev/tcp/|curl |wget |"/tmp/)'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: (hook or plugin) and (odd or not package_manager)
