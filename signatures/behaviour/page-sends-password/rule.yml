title: A page sends the user's password elsewhere
description: >
    The password that the user typed was sent off by a page that came as a file, or to another site than the page's own.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1056.003]
falsepositives:
    - A login page that hands over to another company's sign-on service.
logsource: {product: browser, category: page_request}
detection:
    sent:
        HasPassword: true
        SameSite: false
    condition: sent
