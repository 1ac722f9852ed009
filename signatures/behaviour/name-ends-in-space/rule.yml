title: Gives a file a name that ends in a space
description: >
    Made or ran a file whose name ends in an extension and a space, so that it passes for another type.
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
