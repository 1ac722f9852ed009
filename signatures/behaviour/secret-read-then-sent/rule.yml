title: Reads a secret and then sends something out
description: >
    Opened a private key, a file of credentials, a browser's logins, a wallet or the password hashes, and afterwards
    sent data to another machine.
author: Vivarium
level: high
tags: [attack.exfiltration, attack.t1041, attack.t1005]
falsepositives:
    - A backup to a server, or a client that reads its own token and then calls its service.
correlation:
    type: temporal_ordered
    rules: [secret, sent]
    timespan: 10m
---
title: Reads a secret and then sends something out
name: secret
logsource: {product: linux, category: file_access}
detection:
    secret:
        Action: read
        TargetOrigin: guest
        Refused: false
        TargetFilename|re:
            - '/\.ssh/+(id_[^./]+|identity|[^/]+\.(pem|key))$'
            - '^/etc/ssh/ssh_host_\w+_key$'
            - '/\.gnupg/(secring\.gpg|private-keys-v1\.d/.+)$'
            - '/\.(aws/(credentials|sso/cache/.+)|azure/[^/]*[tT]oken[^/]*|config/gcloud/[^/]*(credentials|tokens)[^/]*)$'
            - '/\.(kube/config|docker/config\.json|config/(gh/hosts\.yml|rclone/rclone\.conf)|oci/[^/]+\.pem)$'
            - '/\.(git-credentials|netrc|pgpass|vault-token|s3cfg|passwd-s3fs|boto|pypirc|cargo/credentials(\.toml)?)$'
            - '/(\.terraform\.d/credentials\.tfrc\.json|filezilla/(sitemanager|recentservers)\.xml)$'
            - '/secrets/kubernetes\.io/serviceaccount/token$'
            - '/(logins\.json|key[34]\.db|signons\.sqlite|Login Data( For Account)?)$'
            - '/(cookies\.sqlite|(Default|Network|Profile \d+|Slack|discord)/Cookies)$'
            - '/(wallet\.dat|\.electrum(-\w+)?/wallets(/.*)?|\.ethereum/keystore(/.*)?|\.config/solana/id\.json)$'
            - '/(exodus\.wallet|Monero/wallets|\.walletwasabi/client/Wallets|nkbihfbeogaeaoehlefnkodbefgpgknn)(/|$)'
    ssh_client:
        Image|re: '^/usr/bin/ssh(-add|-agent|-keygen)?$'
    web_client:
        Image: [/usr/bin/wget, /usr/bin/curl]
        TargetFilename|endswith: /.netrc
    condition: secret and not (ssh_client or web_client)
---
title: Reads a secret and then sends something out
name: secret
logsource: {product: linux, category: file_access}
detection:
    hashes:
        Action: read
        Program: [cat, cp, head, tail, base64, curl, wget, xxd]
        TargetFilename: /etc/shadow
    compiled:
        Action: read
        ImageOrigin: sample
        Refused: false
        TargetFilename: /etc/shadow
    condition: hashes or compiled
---
title: Reads a secret and then sends something out
name: sent
logsource: {product: linux, category: http_request}
detection:
    upload:
        Method: [POST, PUT, PATCH]
        BodySize|gt: 0
    in_address:
        Url|re: '\?.*[A-Za-z0-9+/%=_-]{100}'
    condition: upload or in_address
---
title: Reads a secret and then sends something out
name: sent
logsource: {product: linux, category: network_flow}
detection:
    data:
        Protocol: [tcp, udp]
        Service: null
        Sent|gte: 32
    mail_or_files:
        Service: [smtp, ftp, irc]
    condition: data or mail_or_files
