title: Reads a browser's cookies
description: >
    Opened, or looked for, a browser's cookies, which let their holder into the user's sessions.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1539]
falsepositives:
    - A backup, a cleaning tool, or a downloader that borrows a session.
logsource: {product: windows, category: file_access}
detection:
    cookies:
        Action: read
        TargetFilename|re:
            - '(?i)\\(User Data|Opera Software)\\.+\\Cookies$'
            - '(?i)\\Profiles\\[^\\]+\\cookies\.sqlite$'
    condition: cookies
