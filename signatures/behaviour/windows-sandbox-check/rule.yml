title: Looks for a virtual machine or an emulator
description: >
    Looked in the registry or among the drivers for what a hypervisor's tools or an emulator of Windows leave there.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1497.001]
falsepositives:
    - An inventory tool, or a game that adapts itself to the machine.
logsource: {product: windows, category: registry_read}
detection:
    mark:
        TargetObject|re:
            - '(?i)\\Software\\(Wow6432Node\\)?(Wine\b|VMware|Oracle\\VirtualBox)'
            - '(?i)\\ACPI\\\w+\\VBOX'
            - '(?i)\\Services\\(VBox|vmtools|vmci|vmhgfs)'
    condition: mark
---
title: Looks for a virtual machine or an emulator
logsource: {product: windows, category: file_access}
detection:
    mark:
        TargetFilename|re: '(?i)\\drivers\\(vbox|vmmouse|vmhgfs|vmci|vioscsi|netkvm)'
    condition: mark
