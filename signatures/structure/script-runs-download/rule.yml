title: Is a script that runs code from the network
description: >
    Its text fetches something and hands text to an interpreter, so the code that acts need never be on the disk.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1059, attack.t1105]
falsepositives:
    - A package manager's one-line installer.
logsource: {category: script_statement}
detection:
    evaluates:
        Does: evaluate
    fetches:
        Does: download
    script_fetches:
        ScriptDoes: download
    # A script that builds a command line and evaluates it has spelt that line out.
    unknown_code:
        Statement|re:
            - '(?i)\b(iex|invoke-expression|execute(global)?|eval|scriptblock\]::create)"?[\s(]+(-command )?[$a-z\[]'
            - '(?i)(\$\w+|\))(\.\w+)? ?\| ?(& ?)?"?(iex|invoke-expression)\b'
            - '(?i)^(sal|set-alias|new-alias) '
    # JScript that saves its download mostly evaluates only its own packed code. Its emulation tells which.
    packed:
        Language: jscript
        ScriptDoes: save
    emulated:
        Statement|startswith: 'emulated: evaluate'
    condition: emulated or (evaluates and (fetches or (script_fetches and unknown_code and not packed)))
