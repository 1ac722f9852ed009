title: Encrypts a file with a tool
description: >
    Had gpg, openssl or an archiver lock a file with a key or a password.
author: Vivarium
level: informational
tags: [attack.impact, attack.t1486]
falsepositives:
    - A backup.
logsource: {product: linux, category: process_creation}
detection:
    gpg:
        Program: [gpg, gpg2]
        Args|re: '(^| )(-c|-e|--symmetric|--encrypt)( |$)'
    openssl:
        Program: openssl
        Args|re: '^(enc .*-(aes|des|chacha)|aes-|(rsautl|pkeyutl|smime|cms) .*-encrypt)'
    archive:
        Program: ['7z', '7za', rar]
        Args|re: '^a .*-h?p\S'
    tool:
        Program: [ccencrypt, mcrypt]
    age:
        Program: age
        Args|re: '(^| )-[rpRe] '
    decrypt:
        Args|re: '(^| )(-d|--decrypt)( |$)'
    condition: (gpg or openssl or archive or tool or age) and not decrypt
