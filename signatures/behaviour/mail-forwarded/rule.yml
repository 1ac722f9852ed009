title: Has the user's mail sent on
description: >
    Wrote a forwarding file or a filter that passes mail to another address.
author: Vivarium
level: medium
tags: [attack.collection, attack.t1114.003]
falsepositives:
    - A script that sets up an account.
logsource: {product: linux, category: file_event}
detection:
    forward:
        TargetFilename|endswith: /.forward
        Content|contains: '@'
    recipe:
        TargetFilename|endswith: [/.procmailrc, .sieve, /.mailfilter, /msgFilterRules.dat]
        Content|re: '(?m)(^\s*!|redirect |cc "!|actionValue=).*@'
    condition: forward or recipe
