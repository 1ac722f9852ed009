title: Sets the setgid bit
description: >
    Marked a file to run with its group's rights, or a folder to pass its group on.
author: Vivarium
level: informational
tags: [attack.privilege-escalation, attack.t1548.001]
falsepositives:
    - A folder that a team shares.
logsource: {product: linux, category: file_change}
detection:
    setgid:
        Mode|re: '^[2367][0-7]{3}$'
    condition: setgid
