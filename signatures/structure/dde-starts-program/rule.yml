title: Has a DDE link that starts a program
description: >
    A field or a formula names an interpreter or a downloader as its DDE server. Office starts it when the reader lets
    links update.
author: Vivarium
level: high
tags: [attack.execution, attack.t1559.002, attack.t1204.002]
falsepositives:
    - A document that demonstrates DDE.
logsource: {category: file_feature}
detection:
    link:
        Kind: dde
    program:
        Detail|re:
            - '(?i)\b(cmd|powershell|pwsh|[wc]script|mshta|rundll32|regsvr32|msiexec|certutil|bitsadmin|wmic|curl|wget|bash|sh)\.exe\b'
            - '(?i)^\s*(DDE(AUTO)?\s+)?"?([^"\s]*[\\/])?(cmd|powershell|pwsh|[wc]script|mshta|rundll32|regsvr32|msiexec|certutil|bitsadmin|wmic|curl|wget|bash|sh)["\s]'
            - '(?i)\b(cmd|powershell|pwsh|[wc]script|mshta|rundll32|regsvr32|msiexec|certutil|bitsadmin|wmic|curl|wget|bash|sh)''?\s*\|'
            - '(?i)^''?(calc|notepad|explorer|forfiles|conhost|schtasks)(\.exe)?''?\s*\|'
    # No program writes a DDE link into a table of plain text.
    table:
        Name|re: '(?i)\.(csv|tsv|slk)$'
    condition: link and (program or table)
