title: Reads many of the user's documents and sends data out
description: >
    Read ten or more documents, and uploaded data in the same run.
author: Vivarium
level: medium
tags: [attack.exfiltration, attack.t1020, attack.t1005]
falsepositives:
    - A backup to a web or FTP server.
correlation:
    type: temporal
    rules: [documents, sent]
    timespan: 1h
---
title: Reads many of the user's documents and sends data out
name: documents
correlation:
    type: value_count
    rules: [document]
    timespan: 1h
    condition: {gte: 10, field: TargetFilename}
---
title: Reads many of the user's documents and sends data out
name: document
logsource: {product: linux, category: file_access}
detection:
    document:
        Action: read
        TargetOrigin: guest
        TargetFilename|re:
            - '(?i)^/(home|root|media|mnt|srv)/.*\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf)$'
            - '^/home/[^/]+/(Documents|Desktop|Pictures)/.*\.(csv|txt|md|jpe?g|png)$'
    condition: document
---
title: Reads many of the user's documents and sends data out
name: sent
logsource: {product: linux, category: http_request}
detection:
    upload:
        Method: [POST, PUT, PATCH]
        BodySize|gte: 1024
    condition: upload
---
title: Reads many of the user's documents and sends data out
name: sent
logsource: {product: linux, category: network_flow}
detection:
    large:
        Sent|gte: 1024
    bare:
        Service: null
    known:
        Service: [smtp, ftp]
    condition: large and (bare or known)
