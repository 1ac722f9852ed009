title: Tries to disable the monitor
description: >
    Signalled, traced or starved the process that watches the run, or reached for its probes.
    The attempt was refused.
author: Vivarium
level: high
tags: [attack.defense-impairment, attack.t1685]
falsepositives:
    - A tool that lists the kernel's BPF programs, or a script that signals every process.
logsource: {product: linux, category: monitor_tamper}
detection:
    any_attempt:
        Name|exists: true
    condition: any_attempt
