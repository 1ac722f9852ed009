title: Reads stored secrets and then sends data out
description: >
    Opened a store of passwords, cookies, keys or coins, and afterwards posted data to a server. The data itself may be
    encrypted.
author: Vivarium
level: high
tags: [attack.exfiltration, attack.t1041]
falsepositives:
    - A backup to the cloud, or a wallet or a cloud tool that reads its own secret.
correlation:
    type: temporal_ordered
    rules: [secret_read, data_sent]
    timespan: 1h
---
title: Reads stored secrets and then sends data out
name: secret_read
logsource: {product: windows, category: file_access}
detection:
    reading:
        Action: read
        Refused: false
    browser:
        TargetFilename|re:
            - '(?i)\\(User Data|Opera Software)\\(.+\\)?Login Data( For Account)?$'
            - '(?i)\\Profiles\\[^\\]+\\(logins\.json|key[34]\.db|signons\.sqlite)$'
            - '(?i)\\(User Data|Opera Software)\\.+\\Cookies$'
            - '(?i)\\Profiles\\[^\\]+\\cookies\.sqlite$'
    other:
        TargetFilename|re:
            - '(?i)\\AppData\\\w+\\Microsoft\\(Credentials|Vault)\\'
            - '(?i)\\wallet\.dat$'
            - '(?i)\\Electrum\\wallets\\'
            - '(?i)\\\.aws\\credentials$'
            - '(?i)\\\.ssh\\id_\w+$'
            - '(?i)\\FileZilla\\(sitemanager|recentservers)\.xml$'
    condition: reading and (browser or other)
---
title: Reads stored secrets and then sends data out
name: data_sent
logsource: {product: windows, category: http_request}
detection:
    posted:
        Method: [POST, PUT]
    condition: posted
