title: Changes the registry
description: >
    Set or deleted a value or a key.
author: Vivarium
level: informational
tags: [attack.defense-impairment, attack.t1112]
falsepositives:
    - Most installers, and programs that keep their settings there.
logsource: {product: windows, category: registry_event}
detection:
    change:
        Action: [write, delete_value, delete_key]
    condition: change
