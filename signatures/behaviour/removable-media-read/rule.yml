title: Reads files on removable media
description: >
    Opened a file under the folders where USB sticks and discs are mounted.
author: Vivarium
level: informational
tags: [attack.collection, attack.t1025]
falsepositives:
    - Backups and photo importers.
logsource: {product: linux, category: file_access}
detection:
    medium:
        Action: read
        TargetFilename|re:
            - '^/(run/)?media/[^/]+/.+'
            - '^/mnt/(usb|cdrom|sdcard)[^/]*/.+'
    condition: medium
