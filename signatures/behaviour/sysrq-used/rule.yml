title: Reaches for the SysRq trigger
description: >
    Opened the file through which the kernel can be made to restart or crash at once.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1529]
falsepositives:
    - A test of crash dumps.
logsource: {product: linux, category: file_event}
detection:
    trigger:
        TargetFilename: /proc/sysrq-trigger
    condition: trigger
