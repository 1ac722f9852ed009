title: Makes Windows connect to a share on another network
description: >
    A shortcut, a theme, a library or a saved search takes its icon, its folder or its target from a remote share.
    Windows offers the reader's credentials to that server, often as soon as it shows the file.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1187]
falsepositives:
    - A shortcut to a company's file server that has a public name.
logsource: {category: file_feature}
detection:
    fetch:
        Kind: fetch
    share:
        Detail|re: '^[a-z]+ file://'
    # Explorer opens a folder on a web server by WebDAV.
    web_folder:
        Detail|re: '^folder https?://'
    own_cloud:
        Detail|re: '(?i)^folder https://[a-z0-9-]+\.sharepoint\.com/'
    theme:
        Detail|re: '^resource https?://'
    # A host without a dot is on the local network, unless it is an address written as one number.
    internal:
        Detail|re:
            - '(?i)^[a-z]+ [a-z]+://([a-z_-][a-z0-9_-]*|[a-z0-9.-]+\.(local|lan|corp|internal|intranet|home\.arpa))(:[0-9]+|@ssl|@[0-9]+)*([/ ]|$)'
            - '(?i)^[a-z]+ [a-z]+://(10\.[0-9]+|127\.[0-9]+|192\.168|172\.(1[6-9]|2[0-9]|3[01]))\.[0-9]+\.[0-9]+(:[0-9]+|@ssl|@[0-9]+)*([/ ]|$)'
    condition: fetch and (share or web_folder or theme) and not (internal or own_cloud)
