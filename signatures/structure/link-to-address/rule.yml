title: Links to a bare address
description: >
    A web link in a mail names a public IP address in place of a host, so it needs no domain that could be traced or
    blocked.
author: Vivarium
level: low
tags: [attack.initial-access, attack.t1566.002]
falsepositives:
    - A note between administrators, or an alert from a device.
logsource: {category: link}
detection:
    link:
        Scheme: [http, https, ftp]
        HostIsAddress: true
        InMail: true
    private:
        Host|re: '^(0\.|10\.|127\.|169\.254\.|192\.168\.|172\.(1[6-9]|2[0-9]|3[01])\.|\[?(::1\]?$|f[cde][0-9a-f]{2}:))'
    condition: link and not private
