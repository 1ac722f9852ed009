title: Searches for documents by their type
description: >
    Searched folders for office documents, PDFs or databases.
author: Vivarium
level: low
tags: [attack.collection, attack.t1119]
falsepositives:
    - Backups and tidying scripts.
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|re: '(?i)[.(|](pdf|docx?|xlsx?|pptx?|od[tsp]|sqlite3?|sql)\b'
    condition: search
