title: Links to a share on the internet
description: >
    A link names a file share at a public IP address, or one that is reached by WebDAV. Windows offers the reader's
    credentials to the server when it opens the link.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1187]
falsepositives:
    - A company that uses public addresses inside its network.
    - A path to a company's own WebDAV server.
logsource: {category: link}
detection:
    share:
        Url|startswith: 'file://'
    address:
        HostIsAddress: true
    webdav:
        Url|re: '(?i)^file://[a-z0-9-]+\.[a-z0-9.-]+(@(ssl|[0-9]+)[@/]|/DavWWWRoot/)'
    # Outlook opened such a link without its usual warning.
    moniker:
        Url|re: '(?i)^file://[a-z0-9-]+\.[a-z0-9.-]+/[^!]*\.rtf!'
    private:
        Host|re: '^(0\.|10\.|127\.|169\.254\.|192\.168\.|172\.(1[6-9]|2[0-9]|3[01])\.|\[?(::1\]?$|f[cde][0-9a-f]{2}:))'
    internal:
        Url|re: '(?i)^file://[a-z0-9.-]+\.(local|lan|corp|internal|intranet|home\.arpa|sharepoint\.com)[@/]'
    condition: share and (address or webdav or moniker) and not (private or internal)
