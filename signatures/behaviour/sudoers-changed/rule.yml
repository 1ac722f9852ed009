title: Changes who may use sudo
description: >
    Wrote sudo's policy, which can give an account root without a password.
author: Vivarium
level: medium
# Persistence, as a new account and an SSH key are, so that granting access counts once.
tags: [attack.persistence, attack.t1548.003, attack.t1098]
falsepositives:
    - A script that provisions an administrator.
logsource: {product: linux, category: file_event}
detection:
    policy:
        TargetFilename: [/etc/sudoers, /etc/sudoers.tmp, '/etc/sudoers.d/?*', /etc/doas.conf, '/usr/local/etc/sudoers*',
            /etc/sudo.conf]
    condition: policy
