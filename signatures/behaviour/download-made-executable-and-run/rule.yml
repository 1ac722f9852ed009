title: Downloads a file, makes it executable and runs it
description: >
    Changed the mode of a file that came from the network, and then started that file.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1105]
falsepositives:
    - An installer that fetches its own program.
correlation:
    type: temporal_ordered
    rules: [made_executable, run]
    group-by: [TargetFilename]
    timespan: 1h
---
title: Downloads a file, makes it executable and runs it
name: made_executable
logsource: {product: linux, category: file_change}
detection:
    mode:
        Action: mode
        TargetOrigin: downloaded
    condition: mode
---
title: Downloads a file, makes it executable and runs it
name: run
logsource: {product: linux, category: file_access}
detection:
    start:
        Action: execute
    condition: start
