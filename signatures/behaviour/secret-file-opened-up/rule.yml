title: Lets everyone at the accounts or the sudo policy
description: >
    Made the password hashes readable by all, or the list of accounts or the sudo policy writable by all.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1222.002]
falsepositives:
    - A mistake in a recursive chmod.
logsource: {product: linux, category: file_change}
detection:
    readable:
        TargetFilename: [/etc/shadow, /etc/gshadow]
        Mode|re: '[2-7]$'
    writable:
        TargetFilename: [/etc/passwd, /etc/group, /etc/sudoers, '/etc/sudoers.d/*', /etc/crontab]
        Mode|re: '[2367]$'
    condition: readable or writable
