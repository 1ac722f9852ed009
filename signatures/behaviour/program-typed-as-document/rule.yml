title: Writes a program with the extension of a document
description: >
    Left a program or a shell script in a file named like a picture or a document.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036.008]
falsepositives:
    - A tool that keeps test data.
logsource: {product: linux, category: file_event}
detection:
    program:
        TargetType: [elf, pe]
        TargetFilename|re: '(?i)\.(jpe?g|png|gif|ico|bmp|pdf|docx?|xlsx?|txt|log|css|mp[34])$'
    script:
        Content|startswith: '#!/'
        TargetFilename|re: '(?i)\.(jpe?g|png|gif|ico|bmp|pdf|docx?|xlsx?|mp[34])$'
    download:
        TargetOrigin: downloaded
    condition: (program or script) and not download
