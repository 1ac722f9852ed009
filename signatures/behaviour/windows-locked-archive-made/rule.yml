title: Packs files into an archive with a password
description: >
    Had an archiver pack files under a password, so that nothing can look inside on their way out.
author: Vivarium
level: medium
tags: [attack.collection, attack.t1560.001]
falsepositives:
    - A backup script.
logsource: {product: windows, category: process_creation}
detection:
    locked:
        Program: ['7z', '7za', '7zr', rar, winrar]
        Args|re: '(?i)^[aum]\s(.*\s)?-h?p\S'
    condition: locked
