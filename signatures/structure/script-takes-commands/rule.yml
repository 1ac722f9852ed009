title: Is a script that runs what a connection sends
description: >
    Its text opens a TCP connection and evaluates text, which is how a remote shell is made.
author: Vivarium
level: high
tags: [attack.command-and-control, attack.t1095, attack.t1059.001]
falsepositives:
    - A script that tests a port and also builds a command line.
logsource: {category: script_statement}
detection:
    reads:
        Statement|re: '(?i)\.GetStream\(\)'
        ScriptDoes: evaluate
    condition: reads
