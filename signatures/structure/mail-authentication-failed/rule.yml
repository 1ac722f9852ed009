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
        Authentication: [dmarc=fail, compauth=fail]
    one_failed:
        Authentication: [spf=fail, spf=softfail, dkim=fail]
    # Forwarding breaks SPF and a list's footer breaks DKIM, but the other check then passes.
    one_passed:
        Authentication: [spf=pass, dkim=pass, dmarc=pass, arc=pass]
    condition: disowned or (one_failed and not one_passed)
