title: Runs a hidden program
description: >
    Executed a file of its own making that has a hidden name, or lies in shared memory or a hidden temporary folder.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1564.001]
falsepositives:
    - A build in a temporary folder that keeps its programs in a hidden one.
logsource: {product: linux, category: file_access}
detection:
    hidden:
        Action: execute
        TargetOrigin: [written, downloaded]
        TargetFilename|re:
            - '^(/var)?/tmp/\.|^/dev/shm/|/\.[^/]+$'
            - '/\.[. ]+/|/\.\.[^/]+/'
            - '^/(etc|usr|var|dev|run|boot)/([^/]+/)?\.[^/]+/'
    condition: hidden
