title: A script runs a program that it wrote
description: >
    A script host or a command shell started a program that had just been written, as a dropper does.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1059]
falsepositives:
    - An installation script that unpacks a tool and calls it.
logsource: {product: windows, category: process_creation}
detection:
    dropped:
        ImageOrigin: [written, downloaded]
        ParentImage|endswith: ['\cscript.exe', '\wscript.exe', '\cmd.exe']
    condition: dropped
