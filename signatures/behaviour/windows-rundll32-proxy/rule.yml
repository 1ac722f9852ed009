title: Has rundll32 run script or start a program
description: >
    Used rundll32 to run inline script, a library on a web share, or an export of Windows's that only starts something
    else.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1218.011]
falsepositives:
    - An old installer that starts its next step this way.
logsource: {product: windows, category: process_creation}
detection:
    host:
        Program: rundll32
    proxy:
        Args|contains: ['javascript:', 'vbscript:', RunHTMLApplication, LaunchApplication, RouteTheCall, RegisterOCX]
    share:
        Args|re: '(?i)^"?\\\\[\w.-]+(@\w+|\\DavWWWRoot)'
    condition: host and (proxy or share)
