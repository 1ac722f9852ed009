title: Adds a key that may log in over SSH
description: >
    Wrote an authorized_keys file, which lets the holder of a key log in without a password.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1098.004]
falsepositives:
    - A script that provisions an account.
logsource: {product: linux, category: file_event}
detection:
    keys:
        TargetFilename|re:
            - '/\.ssh/+authorized_keys2?$'
            - '^/etc/(dropbear|ssh)/authorized_keys'
    condition: keys
