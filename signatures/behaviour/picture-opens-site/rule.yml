title: A picture sends its reader to a site
description: >
    A script in an SVG picture took the browser to a web address.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.001]
falsepositives:
    - A clickable diagram that opens its links with a script.
logsource: {product: browser, category: page_navigation}
detection:
    leaves:
        Url|startswith: http
        Cause: [script, refresh, window]
        PageUrl|re: '(?i)^file:.*\.svg$'
    condition: leaves
