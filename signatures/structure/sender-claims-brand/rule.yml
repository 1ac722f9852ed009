title: Has a sender who uses another's name
description: >
    The sender's display name or domain has the name of a brand, or the domain has that of the recipient's, but the mail
    comes from a domain that is not that name's own.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1684.001]
falsepositives:
    - A contractor, a help desk or a mailing service that writes for the company.
    - A reseller or a user group.
logsource: {category: mail}
detection:
    claims:
        NameClaims|re: '.'
    relayed:
        FromName|re: '(?i)(^|[ (])(via|on behalf of|through) '
    borrows:
        Borrows|re: '.'
    condition: (claims and not relayed) or borrows
