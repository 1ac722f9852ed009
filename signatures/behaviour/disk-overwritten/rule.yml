title: Writes straight to a disk
description: >
    Opened a disk or a partition for writing, beneath its file system, as wipers and bootkits do.
author: Vivarium
level: high
tags: [attack.impact, attack.t1561.001, attack.t1561.002]
falsepositives:
    - A tool that partitions, formats or images disks.
logsource: {product: linux, category: file_event}
detection:
    disk:
        TargetFilename|re: '^/dev/((sd|vd|hd|xvd)[a-z]+\d*|nvme\d+n\d+(p\d+)?|mmcblk\d+(p\d+)?|dm-\d+|md\d+|mtd(block)?\d+)$'
    condition: disk
