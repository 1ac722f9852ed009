title: Asks for an outdated protocol
description: >
    Forced an old version of TLS, SSH or SMB, or lowered the system's cryptographic policy.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1689]
falsepositives:
    - A script that talks to old equipment.
logsource: {product: linux, category: process_creation}
detection:
    curl:
        Program: curl
        Args|re: '--sslv[23]|--tls-max 1\.[01]'
    openssl:
        Program: openssl
        Args|re: 's_client .*-(ssl3|tls1|tls1_1)( |$)'
    ssh:
        Program: ssh
        Args|re: diffie-hellman-group1-sha1
    smb:
        Program: [smbclient, mount]
        Args|re: 'NT1|vers=1\.0'
    policy:
        Program: update-crypto-policies
        Args|re: LEGACY
    condition: curl or openssl or ssh or smb or policy
