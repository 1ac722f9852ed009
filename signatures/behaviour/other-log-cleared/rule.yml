title: Deletes or empties a log
description: >
    Removed or emptied any file among the system's logs, or trimmed the journal.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1685.006, attack.t1070]
falsepositives:
    - Scripts that tidy or rotate logs.
logsource: {product: linux, category: file_delete}
detection:
    log:
        TargetFilename: '/var/log/?*'
        TargetOrigin: guest
    rotation:
        Program: [logrotate, savelog, gzip, xz]
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    condition: log and not (rotation or package_manager)
---
title: Deletes or empties a log
logsource: {product: linux, category: file_event}
detection:
    log:
        TargetFilename: '/var/log/?*'
    emptied:
        Action: write
        Existed: true
        Content|re: '^\s*$'
    # An empty file has no content to describe, and neither has one that was not written.
    no_content:
        Action: write
        Existed: true
        Content: null
        Program: [sh, dash, bash, tee, 'python*', perl, 'php*', node, ruby]
    replaced:
        Program: [cp, dd, ln, sed, truncate, shred]
        Existed: true
    condition: log and (emptied or no_content or replaced)
---
title: Deletes or empties a log
logsource: {product: linux, category: process_creation}
detection:
    # An edit of a missing or protected file fails before it writes.
    editor:
        Program: [ed, ex, vi, vim, nano, emacs, sudoedit]
    in_place:
        Program: [sed, perl]
        Args|re: '(^| )(-[nprE]*i|--in-place)'
    remove:
        Program: [rm, unlink, shred, truncate, srm, wipe]
    search:
        Program: find
        Args|re: ' -(delete|exec (rm|shred|truncate))'
    log:
        Args|re: '(^| )/var/(log|adm)(/| |$)'
    journal:
        Program: journalctl
        Args|contains: '--vacuum-'
    condition: ((editor or in_place or remove or search) and log) or journal
