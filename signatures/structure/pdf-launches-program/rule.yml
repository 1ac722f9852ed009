title: Has a PDF action that launches a program
description: >
    A Launch action names a program or a script, which a viewer starts on opening or on a click.
author: Vivarium
level: high
tags: [attack.execution, attack.t1204.002]
falsepositives:
    - The menu of an installation disc.
logsource: {category: file_feature}
detection:
    launch:
        Kind: action
        Detail|startswith: 'Launch '
    program:
        Detail|re:
            - '(?i)^Launch +"?([^"]*[\\/])?(cmd|powershell|pwsh|[wc]script|mshta|rundll32|regsvr32|msiexec|certutil|bitsadmin|wmic|curl|wget|bash|sh)("|$| +[-/"]| +https?:)'
            - '(?i)\.(exe|scr|pif|cpl|bat|cmd|ps1|vb[se]|jse?|wsf|hta|lnk|msi|jar|sh|py|pl)(["\s]|$)'
    condition: launch and program
