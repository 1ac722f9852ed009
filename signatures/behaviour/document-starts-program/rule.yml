title: A document starts a program
description: >
    The program that showed a document started another, or its macro asked Windows to.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1204.002]
falsepositives:
    - A macro in a company's own template that calls a helper.
logsource: {product: linux, category: process_creation}
detection:
    started:
        ParentImage: [/usr/lib/libreoffice/program/soffice.bin, /usr/lib/mupdf/mupdf-x11]
    condition: started
---
title: A document starts a program
logsource: {product: windows, category: api_call}
detection:
    started:
        Image: /usr/lib/libreoffice/program/soffice.bin
        Api|re: '(?i)^(Shell|WinExec|system|CreateProcess[AW]?|WScript\.Shell(\.1)?\.(Run|Exec)|.*\.ShellExecute|Win32_Process\.Create)$'
    # Showing a folder or a note is ordinary.
    viewer:
        Arguments|re: '(?i)^(command|1)="?((explorer|notepad)(\.exe)?"?( +"?([a-z]:\\|/home/)([^.,]*|[^,]*\.(txt|log|csv)"?))? *|mailto:.*)$'
    condition: started and not viewer
