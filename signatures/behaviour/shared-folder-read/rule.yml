title: Takes files from a shared folder
description: >
    Fetched files from an SMB share, or opened them on a mounted share.
author: Vivarium
level: informational
tags: [attack.collection, attack.t1039]
falsepositives:
    - Backups, and work on a file server.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [smbget, nfs-cp, nfs-cat]
    client:
        Program: smbclient
        Args|re: '\b(m?get|tar c)\b|-Tc'
    condition: tool or client
---
title: Takes files from a shared folder
logsource: {product: linux, category: file_access}
detection:
    share:
        Action: read
        TargetFilename|re:
            - '^/run/user/\d+/gvfs/(smb-share|nfs):.+/.+'
            - '^/(mnt|net)/(nfs|smb|cifs|samba|nas|share)[^/]*/.+'
    condition: share
