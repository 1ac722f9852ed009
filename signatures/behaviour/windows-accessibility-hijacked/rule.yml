title: Takes over an accessibility tool of the logon screen
description: >
    Replaced or redirected a tool such as Sticky Keys, which anyone can start with the system's rights before logging
    on.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1546.008]
falsepositives:
    - An administrator who recovers a lost password.
logsource: {product: windows, category: registry_set}
detection:
    redirected:
        TargetObject|re: '(?i)Options\\(sethc|utilman|osk|magnify|narrator|displayswitch|atbroker)\.exe\\Debugger$'
    condition: redirected
---
title: Takes over an accessibility tool of the logon screen
logsource: {product: windows, category: file_event}
detection:
    replaced:
        TargetFilename|re: '(?i)\\System32\\(sethc|utilman|osk|magnify|narrator|displayswitch|atbroker)\.exe$'
    condition: replaced
