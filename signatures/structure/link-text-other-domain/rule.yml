title: Has a link whose text names another domain
description: >
    A link in a mail shows one domain and leads to another.
author: Vivarium
level: informational
tags: [attack.initial-access, attack.t1566.002]
falsepositives:
    - A newsletter that counts its clicks.
    - A mail filter or a link shortener that rewrites links.
logsource: {category: link}
detection:
    link:
        TextNamesOtherDomain: true
        InMail: true
    condition: link
