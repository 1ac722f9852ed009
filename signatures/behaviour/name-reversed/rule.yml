title: Reverses a part of a file's name
description: >
    Made a file whose name holds the right-to-left override, which shows a false extension.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036.002]
falsepositives:
    - A name in a right-to-left script.
logsource: {product: linux, category: file_event}
detection:
    name:
        TargetFilename|re: '/[^/]*\x{202E}'
    condition: name
