title: Reads the user's stored mail
description: >
    Opened a file in which Outlook or Thunderbird keeps mail.
author: Vivarium
level: medium
tags: [attack.collection, attack.t1114.001]
falsepositives:
    - A backup, or a tool that moves mail to another program.
logsource: {product: windows, category: file_access}
detection:
    reading:
        Action: read
    outlook:
        TargetFilename|re: '(?i)\\Outlook( Files)?\\[^\\]+\.[op]st$'
    thunderbird:
        TargetFilename|re: '(?i)\\Thunderbird\\Profiles\\[^\\]+\\(Imap)?Mail\\'
    condition: reading and (outlook or thunderbird)
