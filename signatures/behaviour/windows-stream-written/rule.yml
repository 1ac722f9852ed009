title: Writes to an alternate data stream
description: >
    Wrote to a named stream of a file, which no folder listing shows.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1564.004]
falsepositives:
    - A program that keeps notes about files beside them, as some that synchronise folders do.
logsource: {product: windows, category: file_event}
detection:
    stream:
        TargetFilename|re: '(?i)^[A-Z]:\\[^:]*[^:\\]:[^:\\/ ][^:\\/]*(:\$DATA)?$'
    usual:
        TargetFilename|contains: [':Zone.Identifier', ':SmartScreen']
    condition: stream and not usual
