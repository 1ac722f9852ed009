title: Packs files with a library
description: >
    An interpreter wrote an archive by itself, without an archiver.
author: Vivarium
level: informational
tags: [attack.collection, attack.t1560.002]
falsepositives:
    - Backup and build scripts.
logsource: {product: linux, category: file_event}
detection:
    archive:
        Image|re: '/(python|perl|ruby|php|node)[\d.]*$'
        Action: [create, write]
        TargetFilename|re: '\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|zst|7z|rar)$'
    condition: archive
