title: A macro starts a Windows program
description: >
    A document's macro asked Windows to start a program, other than to show a folder or a note.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1059.005, attack.t1204.002]
falsepositives:
    - A macro in a company's own template that calls a helper.
logsource: {product: windows, category: api_call}
detection:
    started:
        Image: /usr/lib/libreoffice/program/soffice.bin
        Api|re: '(?i)^(Shell|WinExec|system|CreateProcess[AW]?|WScript\.Shell(\.1)?\.(Run|Exec)|.*\.ShellExecute|Win32_Process\.Create)$'
    viewer:
        Arguments|re: '(?i)^(command|1)="?((explorer|notepad)(\.exe)?"?( +"?([a-z]:\\|/home/)([^.,]*|[^,]*\.(txt|log|csv)"?))? *|mailto:.*)$'
    condition: started and not viewer
