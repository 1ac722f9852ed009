title: Runs a command from its web request
description: >
    A PHP script handed part of the request that it was given to a shell, or evaluated it.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1505.003]
falsepositives:
    - An administration panel with a console.
logsource: {product: linux, category: process_creation}
detection:
    command:
        CommandLine|contains: 'true from-the-request'
        ParentImage|contains: /php
    condition: command
