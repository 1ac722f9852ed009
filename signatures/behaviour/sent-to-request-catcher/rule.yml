title: Calls a service that records whatever it is sent
description: >
    Contacted a throwaway address that exists to collect requests for whoever made it.
author: Vivarium
level: medium
tags: [attack.exfiltration, attack.t1567]
falsepositives:
    - A developer who tests a webhook.
logsource: {product: linux, category: dns_query}
detection:
    service:
        QueryName|re:
            - '(?i)(^|\.)(requestbin|requestcatcher|pipedream|burpcollaborator|oastify|oast|dnslog|beeceptor|hookbin)\.'
            - '(?i)(^|\.)(webhook\.site|interact\.sh|ceye\.io)\.?$'
    condition: service
