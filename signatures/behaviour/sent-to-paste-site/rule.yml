title: Posts text to a paste site
description: >
    Sent data to a site where anyone can leave text.
author: Vivarium
level: medium
tags: [attack.exfiltration, attack.t1567.003]
falsepositives:
    - A support script that shares a log.
logsource: {product: linux, category: http_request}
detection:
    paste:
        Method: [PUT, POST]
        Host|re:
            - '(?i)(^|\.)(pastebin|hastebin|ghostbin|dpaste|termbin|rentry|privatebin|controlc|justpaste|sprunge|paste)\.\w'
            - '(?i)^ix\.io$'
    condition: paste
---
title: Posts text to a paste site
logsource: {product: linux, category: network_flow}
detection:
    termbin:
        DestinationHostname|startswith: termbin.
        Sent|gt: 0
    condition: termbin
---
title: Posts text to a paste site
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [pastebinit, fpaste, wgetpaste]
    condition: tool
