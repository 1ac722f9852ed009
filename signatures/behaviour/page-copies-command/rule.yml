title: A page puts a command on the clipboard
description: >
    The page wrote a command to the clipboard, for the user to paste into the Run dialog or a terminal.
author: Vivarium
level: high
tags: [attack.execution, attack.t1204.004]
falsepositives:
    - A manual with a button that copies its installation command.
logsource: {product: browser, category: page_clipboard}
detection:
    command:
        Text|re: '(?i)\b(powershell|pwsh|mshta|rundll32|regsvr32|msiexec|certutil|bitsadmin|conhost|cmd(\.exe)?\s*/[ck])\b|\b(curl|wget|base64)\b.*\|\s*(ba|z)?sh\b'
    condition: command
