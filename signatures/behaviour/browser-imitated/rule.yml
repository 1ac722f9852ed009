title: Passes itself off as a browser on another system
description: >
    Sent a web request that names a browser on Windows, macOS or a phone as its sender.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1071.001]
falsepositives:
    - Scrapers and download scripts.
logsource: {product: linux, category: http_request}
detection:
    agent:
        UserAgent|contains: ['Windows NT', 'MSIE ', Macintosh, iPhone]
    viewer:
        Program: [chromium, chrome, soffice.bin]
    condition: agent and not viewer
