title: Probes BusyBox with a made-up applet
description: >
    Called BusyBox with a word in capitals, whose error tells a bot that it has a real shell.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1059.004]
falsepositives:
    - A slip in a script.
logsource: {product: linux, category: process_creation}
detection:
    probe:
        CommandLine|re: '^(\S*/)?busybox [A-Z][A-Z0-9]{3,11}$'
    condition: probe
