title: Asks for its public address
description: >
    Looked up a service that tells a caller the address from which it came.
author: Vivarium
level: low
tags: [attack.discovery, attack.t1016]
falsepositives:
    - Dynamic DNS clients and server installers.
logsource: {product: linux, category: dns_query}
detection:
    service:
        QueryName|re:
            - '(?i)(^|\.)(ipify|icanhazip|ifconfig|ipinfo|ipecho|checkip|myip|myexternalip|whatismyip\w*|wtfismyip)\.'
            - '(?i)(^|\.)(ident\.me|ip\.sb|ip-api\.com|ipapi\.co|2ip\.\w+|eth0\.me)\.?$'
    condition: service
