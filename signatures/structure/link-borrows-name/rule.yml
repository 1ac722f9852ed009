title: Links to a host that borrows another's name
description: >
    A link in a mail has the name of a brand, or of the recipient's domain, in a domain that is not that name's own.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1684.001]
falsepositives:
    - A service that gives each customer a host under the customer's name.
    - A reseller, a fan site or a campaign domain.
logsource: {category: link}
detection:
    link:
        Borrows|re: '.'
        InMail: true
    condition: link
