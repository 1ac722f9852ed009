title: Is a script that downloads a program and starts it covertly
description: >
    Its text saves a download and starts something. It also hides its words or, unlike an installation, hides a
    window, fetches a program without encryption or from a bare IP address, or keeps it in a folder for temporary
    files or settings.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1059, attack.t1105]
falsepositives:
    - A script that fetches a portable tool into a temporary folder.
logsource: {category: script_statement}
detection:
    step:
        Does: [download, start]
    chain:
        ScriptDoes|all: [download, save, start]
    hidden:
        ScriptDoes: disguise
    odd_place:
        ScriptDoes: [stage, bare_address]
    odd_window:
        ScriptDoes|all: [program_link, hide]
    odd_transport:
        Statement|contains: 'http://'
        Does: program_link
    installs:
        ScriptDoes: install
    condition: step and chain and (hidden or (1 of odd_* and not installs))
