title: Types keys into the desktop
description: >
    Made up key presses with a tool, or opened the device that makes virtual keyboards.
author: Vivarium
level: low
tags: [attack.execution, attack.t1674]
falsepositives:
    - Desktop automation and tests of user interfaces.
logsource: {product: linux, category: process_creation}
detection:
    keys:
        Program: [xdotool, ydotool]
        Args|re: '(^| )(type|key|keydown) '
    tool:
        Program: [xte, wtype, xvkbd, dotool]
    condition: keys or tool
---
title: Types keys into the desktop
logsource: {product: linux, category: file_event}
detection:
    device:
        TargetFilename: [/dev/uinput, /dev/input/uinput]
    condition: device
