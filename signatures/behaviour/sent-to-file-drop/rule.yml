title: Uploads to an anonymous file drop
description: >
    Sent data to a site that stores files for anyone, without an account.
author: Vivarium
level: medium
tags: [attack.exfiltration, attack.t1567.002]
falsepositives:
    - A person who shares a file or a log.
logsource: {product: linux, category: http_request}
detection:
    drop:
        Method: [PUT, POST]
        Host|re:
            - '(?i)(^|\.)(anonfiles|gofile|bashupload|filebin|catbox|tmpfiles|pixeldrain|ufile|uguu)\.'
            - '(?i)(^|\.)(transfer\.sh|file\.io|0x0\.st|temp\.sh|oshi\.at|x0\.at)$'
    condition: drop
