title: Talks to a web server
description: >
    Sent an HTTP request, in the clear or inside TLS.
author: Vivarium
level: informational
tags: [attack.command-and-control, attack.t1071.001]
falsepositives:
    - Most programs that use the network.
logsource: {product: linux, category: http_request}
detection:
    request:
        Method|re: '^[A-Z]'
    condition: request
