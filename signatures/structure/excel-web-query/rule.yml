title: Is a query that makes Excel load a sheet from the internet
description: >
    Excel fetches the address when the file is opened, and computes the formulas in the answer, which can start a
    program.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1204.002, attack.t1559.002]
falsepositives:
    - A query for exchange rates or share prices.
logsource: {category: file_feature}
detection:
    query:
        Kind: fetch
        Detail|startswith: 'query '
    own_cloud:
        Detail|re: '(?i)^query https://[a-z0-9-]+\.sharepoint\.com/'
    # A host without a dot is on the local network, unless it is an address written as one number.
    internal:
        Detail|re:
            - '(?i)^[a-z]+ [a-z]+://([a-z_-][a-z0-9_-]*|[a-z0-9.-]+\.(local|lan|corp|internal|intranet|home\.arpa))(:[0-9]+|@ssl|@[0-9]+)*([/ ]|$)'
            - '(?i)^[a-z]+ [a-z]+://(10\.[0-9]+|127\.[0-9]+|192\.168|172\.(1[6-9]|2[0-9]|3[01]))\.[0-9]+\.[0-9]+(:[0-9]+|@ssl|@[0-9]+)*([/ ]|$)'
    condition: query and not (internal or own_cloud)
