title: Deletes itself
description: >
    Removed the file that it was started from, which leaves less to find.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1070.004]
falsepositives:
    - A one-time installer or an uninstaller.
logsource: {category: file_delete}
detection:
    own_file:
        TargetOrigin: sample
    condition: own_file
