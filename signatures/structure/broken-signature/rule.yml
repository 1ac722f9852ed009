title: Has a broken signature
description: >
    The file carries an Authenticode signature that does not belong to it. It was changed after it was signed, or the
    signature was copied from another file or forged.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036.001]
falsepositives:
    - A signed program or script that was patched, packed or edited afterwards, or whose download was cut short.
logsource: {category: file_feature}
detection:
    signature:
        Kind: broken_signature
    condition: signature
