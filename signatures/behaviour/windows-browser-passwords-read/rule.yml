title: Reads a browser's saved passwords
description: >
    Opened, or looked for, the file in which a browser keeps its logins or the key to them.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1555.003]
falsepositives:
    - A backup, or another browser that imports them.
logsource: {product: windows, category: file_access}
detection:
    logins:
        Action: read
        TargetFilename|re:
            - '(?i)\\(User Data|Opera Software)\\(.+\\)?Login Data( For Account)?$'
            - '(?i)\\Profiles\\[^\\]+\\(logins\.json|key[34]\.db|signons\.sqlite)$'
    condition: logins
