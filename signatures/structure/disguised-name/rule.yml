title: Has a name that hides what it is
description: >
    The name makes a program look like a document or a picture, so that a reader opens it.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036]
falsepositives:
    - A program that was renamed to pass a mail filter.
logsource: {category: file_feature}
detection:
    name:
        Kind: disguised_name
    condition: name
