title: Makes a file impossible to remove
description: >
    Set the immutable or append-only attribute, after which even root cannot delete the file until it is cleared.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1222.002]
falsepositives:
    - An administrator who pins a configuration file.
logsource: {product: linux, category: process_creation}
detection:
    chattr:
        Program: chattr
        Args|re: '(^| )[+=][a-zA-Z]*[ia]'
    condition: chattr
