title: Is a script that names a browser's secrets and uses the network
description: >
    Its text names the files that hold saved passwords, cookies or a wallet, and it sends or fetches something.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1555.003, attack.t1539]
falsepositives:
    - A script that backs up a user's profile to a server.
logsource: {category: script_statement}
detection:
    secrets:
        Statement|re: '(?i)[\\/"](Login Data|logins\.json|key[34]\.db|cookies\.sqlite|Network\\Cookies|wallet\.dat)\b'
    network:
        ScriptDoes: [upload, download]
    condition: secrets and network
