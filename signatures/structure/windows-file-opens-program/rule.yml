title: Is a shortcut or a manifest that opens or installs a program
description: >
    A small text file makes Windows start a program or a script, install one from the internet, or pass an address to a
    handler that can do so. The file itself holds no code for a scanner to find.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1204.002]
falsepositives:
    - A vendor's own ClickOnce, App Installer or Java Web Start file.
    - A shortcut to a download or to a local program.
logsource: {category: file_feature}
detection:
    fetch:
        Kind: fetch
    installs:
        Detail|startswith: 'install '
    program:
        Detail|re: '(?i)^open ([a-z]+://[^/]*/|[a-z]:|%)[^?#]*\.(exe|scr|pif|cpl|dll|msi|msix|appx|application|appinstaller|hta|lnk|url|bat|cmd|ps1|vb[se]|jse?|ws[fh]|jar|msc|chm)([?# ]|$)'
    handler:
        Detail|re: '(?i)^open (mhtml|ms-msdt|search-ms|search|ms-appinstaller|ms-officecmd|ms-its|its|mk|ms-(word|excel|powerpoint)):'
    own_cloud:
        Detail|re: '(?i)^open ms-[a-z]+:[a-z|]*https://[a-z0-9-]+\.sharepoint\.com/'
    # A host without a dot is on the local network, unless it is an address written as one number.
    internal:
        Detail|re:
            - '(?i)^[a-z]+ [a-z]+://([a-z_-][a-z0-9_-]*|[a-z0-9.-]+\.(local|lan|corp|internal|intranet|home\.arpa))(:[0-9]+|@ssl|@[0-9]+)*([/ ]|$)'
            - '(?i)^[a-z]+ [a-z]+://(10\.[0-9]+|127\.[0-9]+|192\.168|172\.(1[6-9]|2[0-9]|3[01]))\.[0-9]+\.[0-9]+(:[0-9]+|@ssl|@[0-9]+)*([/ ]|$)'
    condition: fetch and (installs or program or handler) and not (internal or own_cloud)
