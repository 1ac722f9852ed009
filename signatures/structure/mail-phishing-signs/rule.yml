title: Has both a doubtful sender and a doubtful link
description: >
    The sender uses another's name or fails authentication, and a link leads to a bare address, or to a sign-in page
    under a false text or a borrowed name.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.002]
falsepositives:
    - A forwarded newsletter with a tracked link to its sign-in page.
    - A device's alert from a domain without mail records.
correlation:
    type: temporal
    rules: [doubtful_sender, doubtful_link]
    timespan: 1h
---
title: Has both a doubtful sender and a doubtful link
name: doubtful_sender
logsource: {category: mail}
detection:
    claims:
        NameClaims|re: '.'
    other_address:
        NameHasOtherAddress: true
    relayed:
        FromName|re: '(?i)(^|[ (])(via|on behalf of|through) '
    disowned:
        Disowned: true
    condition: ((claims or other_address) and not relayed) or disowned
---
title: Has both a doubtful sender and a doubtful link
name: doubtful_link
logsource: {category: link}
detection:
    address:
        HostIsAddress: true
    private:
        Host|re: '^(0\.|10\.|127\.|169\.254\.|192\.168\.|172\.(1[6-9]|2[0-9]|3[01])\.|\[?(::1\]?$|f[cde][0-9a-f]{2}:))'
    false_text:
        TextNamesOtherDomain: true
    borrows:
        Borrows|re: '.'
    sign_in_path:
        Path|re: '(?i)(^|[^a-z])(log-?[io]n|sign-?in|verify|password|webmail|unlock)([^a-z]|$)'
    sign_in_text:
        Text|re: '(?i)(^|[^a-z])(log[ -]?[io]n|sign[ -]?in|verify|password|webmail|unlock)([^a-z]|$)'
    condition: (address and not private) or ((false_text or borrows) and (sign_in_path or sign_in_text))
