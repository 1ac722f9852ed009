title: Gives a file a name that ends in a space
description: >
    Made a file whose name ends in an extension and a space, so that it passes for another type, or ran or made runnable
    one whose name ends in a space.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036.006]
falsepositives:
    - A slip in quoting.
logsource: {product: linux, category: file_event}
detection:
    name:
        TargetFilename|re: '\.\w{1,5} +$'
    condition: name
---
title: Gives a file a name that ends in a space
logsource: {product: linux, category: file_access}
detection:
    run:
        Action: execute
        TargetFilename|re: '\w +$'
    condition: run
---
title: Gives a file a name that ends in a space
logsource: {product: linux, category: file_change}
detection:
    made_runnable:
        TargetFilename|re: '\w +$'
        Mode|re: '^.[1357]..$'
    sweep:
        Program: [tar, unzip, rsync, cp]
    recursive:
        Args|re: '(^| )-\w*R'
    condition: made_runnable and not (sweep or recursive)
