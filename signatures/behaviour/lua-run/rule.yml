title: Hands code to Lua
description: >
    Started a Lua interpreter with code or a script.
author: Vivarium
level: informational
tags: [attack.execution, attack.t1059.011]
falsepositives:
    - A tool written in Lua.
logsource: {product: linux, category: process_creation}
detection:
    lua:
        Program: [lua, 'lua5*', luajit]
        Args|re:
            - '(^| )-e '
            - '^[^-]'
    condition: lua
