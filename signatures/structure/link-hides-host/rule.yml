title: Has a link that hides its real host
description: >
    A link shows a domain but leads to a public IP address, or has a domain as its user name, so that the real host
    stands behind an "@".
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.002]
falsepositives:
    - A link to a test server under the name that it will have.
    - A link whose user name is a domain, as with some web hosts.
logsource: {category: link}
detection:
    web:
        Scheme: [http, https]
    domain_as_user:
        HasUser: true
        Url|re: '(?i)^https?://(www\.[^/?#@]+|[a-z0-9.-]+\.(com|net|org|gov|edu|co\.[a-z]{2}|example)([^a-z/?#@][^/?#@]*)?)@'
    # A mail address can be a real user name.
    address_as_user:
        Url|re: '(?i)^https?://[a-z0-9._+-]+%40[a-z0-9.-]+(:[^/?#@]*)?@'
    address_behind_name:
        HostIsAddress: true
        TextNamesOtherDomain: true
    private:
        Host|re: '^(0\.|10\.|127\.|169\.254\.|192\.168\.|172\.(1[6-9]|2[0-9]|3[01])\.|\[?(::1\]?$|f[cde][0-9a-f]{2}:))'
    condition: web and ((domain_as_user and not address_as_user) or (address_behind_name and not private))
