title: Deletes a download after running it
description: >
    Executed a hidden or temporary file that it had downloaded, and then removed it.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1070.004]
falsepositives:
    - An installer that fetches a helper.
correlation:
    type: temporal_ordered
    rules: [run, deleted]
    group-by: [TargetFilename]
    timespan: 1h
---
title: Deletes a download after running it
name: run
logsource: {product: linux, category: file_access}
detection:
    run:
        Action: execute
        TargetOrigin: downloaded
        TargetFilename|re: '^(/var)?/tmp/[^/]+$|^/dev/shm/|/\.[^/]+$'
    installer:
        TargetFilename|contains: [install, setup]
    condition: run and not installer
---
title: Deletes a download after running it
name: deleted
logsource: {product: linux, category: file_delete}
detection:
    gone:
        Action: delete
    condition: gone
