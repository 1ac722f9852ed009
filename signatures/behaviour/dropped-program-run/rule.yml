title: Runs a program that it put in a temporary folder
description: >
    Wrote a file in a temporary folder and then executed it.
author: Vivarium
level: low
tags: [attack.execution, attack.t1204.002]
falsepositives:
    - A self-extracting installer, or a build in a temporary folder.
logsource: {product: linux, category: file_access}
detection:
    dropped:
        Action: execute
        TargetOrigin: [written, downloaded]
        TargetFilename|startswith: [/tmp/, /var/tmp/, /dev/shm/, /run/, /var/run/, /dev/mqueue/, /var/lock/]
    condition: dropped
