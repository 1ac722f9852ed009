title: Packs files under a password
description: >
    Made an archive with a password, or encrypted one.
author: Vivarium
level: low
tags: [attack.collection, attack.t1560.001]
falsepositives:
    - An encrypted backup.
logsource: {product: linux, category: process_creation}
detection:
    zip:
        Program: zip
        Args|re: '(^| )(-[a-z0-9]*[Pe][a-z0-9]*|--(password|encrypt))( |$)'
    others:
        Program: ['7z', '7za', '7zr', '7zz', rar]
        Args|re: '^a (.* )?-h?p'
    gpg:
        Program: [gpg, gpg2]
        Args|re: '(^| )(-[ce]|--(symmetric|encrypt)) .*\.(tar|tgz|zip|gz)\b'
    openssl:
        Program: openssl
        Args|re: '^(enc|aes\S+) .*-(in|out) \S+\.(tar|tgz|zip|gz)\b'
    decrypts:
        Program: openssl
        Args|re: ' -d( |$)'
    condition: (zip or others or gpg or openssl) and not decrypts
