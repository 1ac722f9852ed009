title: Loosens who may log in over SSH
description: >
    Wrote the SSH server's settings so that they let in root or empty passwords, or take keys from an odd place.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1556]
falsepositives:
    - A script that prepares a test machine.
logsource: {product: linux, category: file_event}
detection:
    settings:
        TargetFilename: [/etc/ssh/sshd_config, '/etc/ssh/sshd_config.d/*']
        Content|re:
            - '(?im)^\s*(PermitRootLogin|PermitEmptyPasswords)\s+yes'
            - '(?im)^\s*AuthorizedKeys(File|Command)\s.*(/tmp/|/dev/shm/)'
    condition: settings
