title: A page takes its reader's address to a site
description: >
    A page that came as a file opened a link that holds a mail address, plain or encoded. A false sign-in page uses the
    address to fill in its form and choose its logo.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.001]
falsepositives:
    - A secure-mail envelope or an invitation that opens a portal.
logsource: {product: browser, category: page_navigation}
detection:
    leaves:
        Url|startswith: http
        Cause: [script, refresh, window, click]
        HasAddress: true
    served:
        PageUrl|startswith: http
    condition: leaves and not served
---
title: A page takes its reader's address to a site
logsource: {product: browser, category: page_request}
detection:
    loads:
        Kind: [document, script]
        PageUrl|startswith: 'file:'
        HasAddress: true
    # The simulated user types this address into forms.
    typed:
        Url|contains: '%40northfield.example'
    calendar:
        Url|startswith: 'https://calendar.google.com/'
    condition: loads and not (typed or calendar)
