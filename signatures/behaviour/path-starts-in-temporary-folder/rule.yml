title: Puts a temporary folder first in PATH
description: >
    Made the shell look for commands in a temporary or the current folder before the system's.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1574.007]
falsepositives:
    - A test that fakes a command.
logsource: {product: linux, category: process_creation}
detection:
    variable:
        CommandLine|re: '\bPATH=[''"]?(/tmp|/var/tmp|/dev/shm|\.:)'
    condition: variable
