title: Is a script that makes something start by itself
description: >
    Its text sets a Run key, writes to the Startup folder or schedules a task.
author: Vivarium
level: low
tags: [attack.persistence, attack.t1547.001, attack.t1053.005]
falsepositives:
    - A script that sets up a workstation or a nightly job.
logsource: {category: script_statement}
detection:
    plants:
        Does: [autostart, schedule]
    condition: plants
