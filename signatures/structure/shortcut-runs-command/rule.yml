title: Is a shortcut that runs a command
description: >
    The shortcut starts an interpreter or a downloader and gives it arguments.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1204.002]
falsepositives:
    - A shortcut to a developer's prompt or an administrator's script.
logsource: {category: file_feature}
detection:
    command:
        Kind: command
        Detail|re: '(?i)(^"?|[\\/])(cmd|powershell|pwsh|[wc]script|mshta|rundll32|regsvr32|msiexec|certutil|bitsadmin|wmic|curl|wget|bash|sh|conhost|forfiles|python[w3]?|perl|%comspec%)(\.exe)?"?\s+\S'
    # In a longer path, a folder's name can begin like a tool's.
    folder:
        Detail|re: '(?i)^[a-z]:[a-z0-9 _()\\-]+(\.(docx?|xlsx?|pptx?|pdf|txt))?$'
    condition: command and not folder
