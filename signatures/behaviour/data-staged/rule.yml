title: Gathers files in a temporary folder
description: >
    Put an archive, a document or a copy of a system file in a temporary folder.
author: Vivarium
level: informational
tags: [attack.collection, attack.t1074.001]
falsepositives:
    - Backups, builds and installers.
logsource: {product: linux, category: file_event}
detection:
    staged:
        TargetFilename|startswith: [/tmp/, /var/tmp/, /dev/shm/]
        TargetFilename|re:
            - '\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|zst|7z|rar)$'
            - '\.(pdf|docx?|xlsx?|od[ts]|sql|pem)$'
            - '/(passwd|shadow|id_rsa|id_ed25519|credentials|\.bash_history)$'
    condition: staged
