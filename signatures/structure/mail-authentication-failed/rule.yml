title: Failed the checks of its sender's domain
description: >
    The headers say that the mail failed DMARC, or that it failed SPF or DKIM and passed neither. The results are not
    verified.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1684.002]
falsepositives:
    - A mail that was forwarded or came through a list.
    - A domain whose records are wrong.
logsource: {category: mail}
detection:
    disowned:
        Disowned: true
    condition: disowned
