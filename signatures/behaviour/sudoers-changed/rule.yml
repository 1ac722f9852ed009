title: Changes who may use sudo
description: >
    Wrote sudo's policy, which can give an account root without a password.
author: Vivarium
level: high
tags: [attack.privilege-escalation, attack.t1548.003]
falsepositives:
    - A script that provisions an administrator.
logsource: {product: linux, category: file_event}
detection:
    policy:
        TargetFilename: [/etc/sudoers, /etc/sudoers.tmp, '/etc/sudoers.d/?*', /etc/doas.conf, '/usr/local/etc/sudoers*',
            /etc/sudo.conf]
    condition: policy
