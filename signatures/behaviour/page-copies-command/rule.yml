title: A page puts a command on the clipboard
description: >
    The page wrote a command to the clipboard that it does not show, for the user to paste into the Run dialog or a
    terminal.
author: Vivarium
level: high
tags: [attack.execution, attack.t1204.004]
falsepositives:
    - A manual with a button that copies a longer command than it shows.
logsource: {product: browser, category: page_clipboard}
detection:
    command:
        Text|re: '(?i)\b(powershell|pwsh|mshta|rundll32|regsvr32|msiexec|certutil|bitsadmin|conhost|forfiles|[cw]script|wmic|iex|osascript|cmd(\.exe)?\s*/[ck])\b|\b(curl|wget|base64|xxd|openssl)\b.*\|\s*(sudo )?(ba|z)?sh\b|sh -c .?\$\((curl|wget|echo)|sh <\((curl|wget)'
        Shown: false
    condition: command
