title: Is a script that saves a download
description: >
    Its text fetches a file from the network and saves it.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1105]
falsepositives:
    - An installation script.
logsource: {category: script_statement}
detection:
    fetches:
        Does: download
    saves:
        ScriptDoes: save
    condition: fetches and saves
