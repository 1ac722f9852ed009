title: Is a page that takes its reader's address to a site
description: >
    The page redirects to a link that holds a mail address, or shows one in a frame. A false sign-in page uses the
    address to fill in its form and choose its logo.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.001]
falsepositives:
    - A secure-mail envelope or an invitation that opens a portal.
logsource: {category: file_feature}
detection:
    page:
        Type: [html, svg]
        Kind: [redirect, external_object]
        HasAddress: true
    # An embedded calendar is named by a mail address.
    calendar:
        Detail|startswith: 'https://calendar.google.com/'
    condition: page and not calendar
