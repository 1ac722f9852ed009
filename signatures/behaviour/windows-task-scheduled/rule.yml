title: Schedules a Windows task
description: >
    Registered a task, so that a command runs again later.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1053.005]
falsepositives:
    - An installer that schedules updates or maintenance.
logsource: {product: windows, category: scheduled_task}
detection:
    scheduled:
        Refused: false
    condition: scheduled
