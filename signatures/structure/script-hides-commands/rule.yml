title: Is a script that hides its commands
description: >
    An address, or the name of a tool or an object that downloads or starts programs, shows only once its strings are
    joined or decoded.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1027.010]
falsepositives:
    - A script that its vendor has obfuscated.
logsource: {category: script_statement}
detection:
    hidden:
        Does: disguise
    acts:
        ScriptDoes: [download, start, evaluate, autostart, schedule]
    condition: hidden and acts
