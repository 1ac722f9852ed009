title: Is an attached page that only sends the reader elsewhere
description: >
    A small page or SVG picture in a mail redirects to a web address, which a filter that reads only the body does not
    see.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.001]
falsepositives:
    - A saved bookmark, or an invitation that opens a meeting or a portal.
correlation:
    type: temporal
    rules: [small_attachment, remote_redirect]
    timespan: 1h
---
title: Is an attached page that only sends the reader elsewhere
name: small_attachment
logsource: {category: item}
detection:
    page:
        Type: [html, svg]
        Size|lte: 8192
        Links|lte: 3
    mailed:
        Ancestors: [mail, msg, tnef]
    attached:
        ParentType: [mail, msg, tnef]
    # A packed web site has such pages among many others.
    alone:
        Siblings|lte: 1
    condition: page and mailed and (attached or alone)
---
title: Is an attached page that only sends the reader elsewhere
name: remote_redirect
logsource: {category: file_feature}
detection:
    redirect:
        Kind: redirect
        Detail|re: '(?i)^(https?:|//)'
    condition: redirect
