title: Reaches for keys, tokens or saved logins
description: >
    Opened or searched for a private SSH key, cloud credentials, a browser's logins or a wallet, whether or not it
    exists.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1552.004, attack.t1552.001, attack.t1555.003]
falsepositives:
    - A backup of a home folder, or a cloud client that reads its own credentials.
logsource: {product: linux, category: file_access}
detection:
    secret:
        TargetFilename|re:
            - '/\.ssh/+(id_[^./]+|identity|[^/]+\.(pem|key))$'
            - '^/etc/ssh/ssh_host_\w+_key$'
            - '/\.(aws/credentials|azure/[^/]*[tT]oken[^/]*|config/gcloud/[^/]*(credentials|tokens)[^/]*|kube/config|docker/config\.json)$'
            - '/\.(git-credentials|netrc|pgpass|vault-token|gnupg/(secring\.gpg|private-keys-v1\.d/.+)|local/share/keyrings/.+)$'
            - '/(logins\.json|key[34]\.db|cookies\.sqlite|Login Data|(Default|Network)/Cookies)$'
            - '/(wallet\.dat|\.electrum/wallets(/.*)?|\.ethereum/keystore(/.*)?|[^/]+\.kdbx)$'
    own_file:
        TargetOrigin: written
        Image: /usr/bin/openssl
    ssh_client:
        Image|re: '^/usr/bin/ssh(-add|-agent|-keygen)?$'
    web_client:
        Image: [/usr/bin/wget, /usr/bin/curl]
        TargetFilename|endswith: /.netrc
    condition: secret and not (own_file or ssh_client or web_client)
---
title: Reaches for keys, tokens or saved logins
logsource: {product: linux, category: process_creation}
detection:
    search:
        Image: [/usr/bin/find, /usr/bin/grep]
        CommandLine|re: '( -i?name \S*(id_(rsa|ed25519|ecdsa|dsa)|wallet\.dat|\.kdbx)| -\w*[rR].*PRIVATE KEY)'
    condition: search
