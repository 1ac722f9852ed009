title: Puts a program in the way of a system command
description: >
    Wrote a script or a program named like sudo, ssh or ls in a folder that can come before the real one in PATH.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1574.007]
falsepositives:
    - A wrapper, or a test that fakes a command.
logsource: {product: linux, category: file_event}
detection:
    shadow:
        TargetFilename|re:
            - '^/(usr/local/s?bin|(home/[^/]+|root)/(bin|\.[^/]+(/bin)?))/(sudo|su|ssh|passwd|ls|ps|top|netstat|ss|id)$'
            - '^/(tmp|var/tmp|dev/shm)/([^/]+/)?(sudo|su|ssh|passwd|ls|ps|top|netstat|ss|id)$'
        TargetType: [elf, shell, python, perl]
    condition: shadow
