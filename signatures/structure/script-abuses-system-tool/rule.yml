title: Is a script that has one of Windows's tools fetch or run code
description: >
    Its text gives an address or a script to mshta, regsvr32, rundll32, certutil or wmic, which are signed and so pass
    many checks.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1218, attack.t1105]
falsepositives:
    - A script that downloads with certutil on a system without curl.
logsource: {category: script_statement}
detection:
    tool:
        Statement|re:
            - '(?i)\bmshta(\.exe)?"?[\s,]+(-\w+ )?"?(https?:|(vb|java)script:.*(https?:|powershell|getobject))'
            - '(?i)\bregsvr32\b.*[-/]i:"?(https?:|\S+\.sct)'
            - '(?i)\brundll32\b.*(javascript:|\\\\[^\\]+@(ssl|\d))'
            - '(?i)\bcertutil\b.*[-/](urlcache|verifyctl)\b.*https?:'
            - '(?i)\bwmic\b.*/format:"?https?:'
            - '(?i)\bgetobject\("script:https?:'
    installs:
        Statement|contains: certutil
        ScriptDoes: install
    condition: tool and not installs
