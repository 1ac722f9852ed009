title: Destroys many of the user's files
description: >
    Deleted or wiped at least ten of the user's documents, or of the files that were in a home or a served folder
    before the run.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1485]
falsepositives:
    - A script that clears out old files.
correlation:
    type: value_count
    rules: [destroyed]
    timespan: 1h
    condition: {gte: 10, field: TargetFilename}
---
title: Destroys many of the user's files
name: destroyed
logsource: {product: linux, category: file_delete}
detection:
    older:
        TargetOrigin: guest
        TargetFilename|re: '^/(home/[^/]+|root|srv|var/www|mnt|media|data)/[^.]'
    document:
        TargetFilename|re:
            - '^/home/[^/]+/(Documents|Desktop|Pictures|Music|Videos)/.*\.(txt|docx?|xlsx?|pptx?|od[tsp]|pdf|csv|jpe?g|png)$'
    keeps_a_copy:
        Program: [mv, gzip, bzip2, xz, zstd, zip, tar, rsync]
    downloads:
        TargetFilename|contains: /Downloads/
    condition: (older or document) and not (keeps_a_copy or downloads)
---
title: Destroys many of the user's files
name: destroyed
logsource: {product: linux, category: file_event}
detection:
    wiped:
        Program: [shred, dd, truncate, wipe, srm]
        Action: write
        TargetFilename|re: '^/(home/[^/]+|root|srv|var/www|mnt|media|data)/[^.]'
    condition: wiped
