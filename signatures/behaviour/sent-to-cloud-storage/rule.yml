title: Uploads to cloud storage
description: >
    Copied files to a bucket or an online drive.
author: Vivarium
level: low
tags: [attack.exfiltration, attack.t1567.002]
falsepositives:
    - Backups and releases.
logsource: {product: linux, category: process_creation}
detection:
    rclone:
        Program: rclone
        Args|re: '\b(copy|copyto|sync|move|rcat) (.* )?[\w-]+:'
    bucket:
        Program: [aws, gsutil, gcloud, s3cmd]
        Args|re: '\b(cp|sync|mv|put|rsync) (-\S+ )*\S+ "?(s3|gs)://'
    azure:
        Program: [az, azcopy]
        Args|re: '\bblob upload|^(copy|sync) \S+ "?https:'
    tool:
        Program: [megaput, mega-put, megacopy]
    condition: rclone or bucket or azure or tool
---
title: Uploads to cloud storage
logsource: {product: linux, category: http_request}
detection:
    storage:
        Method: [PUT, POST]
        Host|re:
            - '(?i)(^|\.)(s3([.-][\w-]+)?\.amazonaws|storage\.googleapis|blob\.core\.windows|dropboxapi|backblazeb2|mega)\.'
    drive:
        Method: [PUT, POST]
        Url|contains: [/upload/drive/v, /2/files/upload, /remote.php/dav/]
    condition: storage or drive
