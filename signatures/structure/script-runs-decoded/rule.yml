title: Is a script that decodes code and runs it
description: >
    Its text decodes or decrypts data, and evaluates text, loads an assembly from bytes, or saves and starts a
    program.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1140, attack.t1620]
falsepositives:
    - A script that carries its own tools.
logsource: {category: script_statement}
detection:
    decodes:
        ScriptDoes: decode
    runs:
        Does: evaluate
    loads:
        Statement|re: '(?i)(assembly\]::"?load|currentdomain\.load)"?\([$\[(]'
    starts:
        Does: start
        ScriptDoes|all: [save, stage]
    installs:
        ScriptDoes: install
    condition: decodes and (runs or loads or (starts and not installs))
