title: Has a locked attachment and gives its password
description: >
    The mail gives the password of its own attachment. The lock then keeps out scanners, but no reader.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1027.013]
falsepositives:
    - A sender who must encrypt attachments by policy.
logsource: {category: file_feature}
detection:
    attachment:
        Kind: password_in_mail
    condition: attachment
