title: A page asks for a password and then sends data away
description: >
    A page that came as a file showed a password field, and then sent data to a server. The password may have been
    scrambled on the way.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1056.003]
falsepositives:
    - A saved copy of a sign-in page.
    - A page that unlocks itself and counts its readers.
correlation: {type: temporal_ordered, rules: [asks, sends], timespan: 1h}
---
title: A page asks for a password and then sends data away
name: asks
logsource: {product: browser, category: page_content}
detection:
    asks:
        AsksForPassword: true
    served:
        Url|startswith: http
    condition: asks and not served
---
title: A page asks for a password and then sends data away
name: sends
logsource: {product: browser, category: page_request}
detection:
    sends:
        - Method: [POST, PUT, SEND]
        - Kind: websocket
        - Kind: [fetch, xhr, image, ping, document]
          Url|re: '[?#].{16}'
    served:
        PageUrl|startswith: http
    condition: sends and not served
