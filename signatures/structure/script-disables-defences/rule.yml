title: Is a script that switches off defences
description: >
    Its text switches off Defender or the scanning of scripts, or exempts a whole drive, a kind of program or a folder
    that any user can write to.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - A script that prepares a build machine.
logsource: {category: script_statement}
detection:
    defender:
        Statement|re:
            - '(?i)\bSet-MpPreference\b.*-Disable(Realtime|Behavior|IOAV|Script)\w*[\s:]+(\$true|1)\b'
            - '(?i)\b(Add|Set)-MpPreference\b.*-Exclusion(Extension\s+["'']?\.?(exe|dll|ps1)\b|Path\s+["'']?([a-z]:\\?|%(te?mp|(local)?appdata|userprofile)%\\?|[a-z]:\\(users(\\public)?|programdata)\\?)(["'',\s]|$))'
            - '(?i)\b(reg(\.exe)? add|RegWrite|(Set|New)-ItemProperty|emulated: registry)\b.*\bDisable(AntiSpyware|RealtimeMonitoring)\b.*\s"?1\b'
    scanning:
        Statement|re: '(?i)Automation\.AmsiUtils|\bamsiInitFailed\b|GetProcAddress.*AmsiScanBuffer'
    condition: defender or scanning
