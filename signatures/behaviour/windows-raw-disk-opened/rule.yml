title: Opens a disk for raw writing
description: >
    Asked to write to a whole disk or volume, past the file system and its permissions.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1006]
falsepositives:
    - A tool that partitions or images disks, or that reads a disk's serial number.
logsource: {product: windows, category: file_event}
detection:
    disk:
        Action: write
        TargetFilename|re:
            - '(?i)^\\\\\.\\PhysicalDrive\d+$'
            - '(?i)^[A-Z]:$'
    condition: disk
