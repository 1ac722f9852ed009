title: Searches for files of keys and certificates
description: >
    Searched folders for files whose extension marks a key or a key store.
author: Vivarium
level: low
tags: [attack.credential-access, attack.t1552.004]
falsepositives:
    - A check of when certificates expire.
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|re: '\.(pem|key|p12|pfx|ppk|jks|keystore)\b'
    condition: search
