title: Looks up a dynamic DNS name
description: >
    Looked up a name from a service that lets anyone point a free name at a changing address.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1568]
falsepositives:
    - Home servers and their update clients.
logsource: {product: linux, category: dns_query}
detection:
    service:
        QueryName|re:
            - '(?i)\.(duckdns|no-ip|ddns|dyndns|dynu|hopto|zapto|sytes|myftp|serveftp|servehttp|mooo|ydns|dynv6)\.'
            - '(?i)\.(3322\.org|nip\.io|sslip\.io)\.?$'
    condition: service
