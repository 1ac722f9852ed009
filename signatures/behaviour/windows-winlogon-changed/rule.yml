title: Adds a program to the logon process
description: >
    Changed the shell, the first program or a notification library that Winlogon starts for each user.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1547.004]
falsepositives:
    - The setup of a kiosk, or of another desktop shell.
logsource: {product: windows, category: registry_set}
detection:
    helper:
        TargetObject|re: '(?i)\\CurrentVersion\\Winlogon\\(Shell|Userinit|Taskman|Notify\\.+\\DllName)$'
    usual:
        Details|re: '(?i)^(explorer\.exe|C:\\Windows\\system32\\userinit\.exe,?)$'
    condition: helper and not usual
