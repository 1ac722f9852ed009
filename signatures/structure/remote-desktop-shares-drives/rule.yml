title: Connects to a remote desktop on the internet and hands it the reader's drives
description: >
    The connection file gives a server on another network the reader's drives, devices or credentials, or shows one of
    its programs as if it were local.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.001, attack.t1021.001]
falsepositives:
    - A connection file for a company's own hosted desktop.
logsource: {category: file_feature}
detection:
    connection:
        Kind: remote_desktop
        Detail|re: ' (drives|smart-cards|passkeys|devices|application)( |$)'
    # A host without a dot is on the local network, unless it is an address written as one number.
    internal:
        Detail|re:
            - '(?i)^([a-z_-][a-z0-9_-]*|[a-z0-9.-]+\.(local|lan|corp|internal|intranet|home\.arpa))(:[0-9]+|@ssl|@[0-9]+)*([/ ]|$)'
            - '(?i)^(10\.[0-9]+|127\.[0-9]+|192\.168|172\.(1[6-9]|2[0-9]|3[01]))\.[0-9]+\.[0-9]+(:[0-9]+|@ssl|@[0-9]+)*([/ ]|$)'
    condition: connection and not internal
