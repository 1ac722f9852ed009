title: Is a script that runs a program in memory
description: >
    Its text loads an assembly from what it downloads, or gives machine code memory and a thread of its own.
author: Vivarium
level: high
tags: [attack.stealth, attack.t1620, attack.t1055]
falsepositives:
    - A script that loads a library from its own server.
logsource: {category: script_statement}
detection:
    loads:
        Statement|re: '(?i)(assembly\]::"?load|currentdomain\.load)"?\([$\[(]'
        ScriptDoes: download
    injects:
        Statement|re: '(?i)::VirtualAlloc(Ex)?\(.*,\s?(0x40|64)\)|::CreateRemoteThread\('
    condition: loads or injects
