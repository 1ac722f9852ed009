title: Lowers Office's guard against macros
description: >
    Let all macros run unasked, let programs write macros, or turned off the protected view.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1112]
falsepositives:
    - A script that prepares a machine for automation with Office.
logsource: {product: windows, category: registry_set}
detection:
    lowered:
        TargetObject|re: '(?i)\\Microsoft\\Office\\.+\\Security\\(VBAWarnings|AccessVBOM|ProtectedView\\Disable\w+)$'
        Details: '1'
    condition: lowered
