title: Searches for files of keys and certificates
description: >
    Searched folders for files whose name marks a key or a key store, or listed or copied a folder of private keys.
author: Vivarium
level: low
tags: [attack.credential-access, attack.t1552.004]
falsepositives:
    - A check of when certificates expire.
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|re: '\.(pem|key|p12|pfx|ppk|jks|keystore|pgp|gpg|p7b|gnupg|ssh|ovpn)\b|ssh_host_'
    condition: search
---
title: Searches for files of keys and certificates
logsource: {product: linux, category: file_access}
detection:
    store:
        TargetFilename|re: '^/etc/(ssl/private|pki/tls/private|wireguard)(/|$)|/\.gnupg(/|$)|/privkey\d*\.pem$'
        TargetOrigin: guest
    reader:
        Program: [cat, tac, nl, head, tail, less, more, dd, od, xxd, hexdump, base64, strings, sort, cut, ed, ls, cp,
            rsync, scp, tar, zip]
    named:
        Args|re: 'private|wireguard|gnupg|privkey'
    condition: store and reader and named
