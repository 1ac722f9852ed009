title: Rewrites traffic on its way
description: >
    Ran a tool that changes the content of connections which pass through it.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1565.002]
falsepositives:
    - A test of a protocol.
logsource: {product: linux, category: process_creation}
detection:
    netsed:
        Program: netsed
        Args|re: ' s/'
    ettercap:
        Program: ettercap
        Args|re: '(^| )(-F|--filter) '
    proxy:
        Program: [mitmproxy, mitmdump]
        Args|re: '--modify-(body|headers)'
    condition: netsed or ettercap or proxy
