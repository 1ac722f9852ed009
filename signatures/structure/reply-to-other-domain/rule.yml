title: Sends replies to another domain
description: >
    The Reply-To address is in another domain than the sender's.
author: Vivarium
level: informational
tags: [attack.initial-access, attack.t1566]
falsepositives:
    - A mailing list, a newsletter or a ticket system.
logsource: {category: mail}
detection:
    reply:
        ReplyToDiffers: true
    condition: reply
