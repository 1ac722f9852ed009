title: Has one program start in place of another
description: >
    Named a debugger or an exit monitor for a program, which Windows then starts whenever that program starts or ends.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1546.012]
falsepositives:
    - A developer's setup, or a tool that replaces Notepad or the task manager.
logsource: {product: windows, category: registry_set}
detection:
    planted:
        TargetObject|re:
            - '(?i)\\Image File Execution Options\\.+\\Debugger$'
            - '(?i)\\SilentProcessExit\\.+\\MonitorProcess$'
    cleared:
        Details: ''
    condition: planted and not cleared
