title: Is a script that downloads code and makes it start by itself
description: >
    Its text fetches something, and sets a Run key, writes to the Startup folder or schedules a task. It also hides
    its words, evaluates text or, unlike an installation, keeps a program in a folder for temporary files or settings
    or starts it at once.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1547.001, attack.t1053.005, attack.t1105]
falsepositives:
    - A script that installs a portable program for one user.
logsource: {category: script_statement}
detection:
    plants:
        Does: [autostart, schedule]
    fetches:
        ScriptDoes: download
    hidden:
        ScriptDoes: [disguise, evaluate]
    saved_staged:
        ScriptDoes|all: [save, stage]
    saved_started:
        ScriptDoes|all: [save, start, autostart]
    saved_program:
        ScriptDoes|all: [save, start, program_link]
    installs:
        ScriptDoes: install
    condition: plants and fetches and (hidden or (1 of saved_* and not installs))
