title: Runs a package's installation script
description: >
    The package manager ran a script that came with a package, as root.
author: Vivarium
level: informational
tags: [attack.persistence, attack.t1546.016]
falsepositives:
    - Nearly every package with a service.
logsource: {product: linux, category: file_access}
detection:
    script:
        Action: execute
        TargetFilename|re:
            - '^/var/lib/dpkg/(info/.*\.|tmp\.ci/)(pre|post)inst$'
            - '^/var/tmp/rpm-tmp\.'
    condition: script
