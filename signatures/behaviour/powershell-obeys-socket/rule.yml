title: Runs what arrives on a socket
description: >
    A script block opens a TCP connection, reads from it, and hands text to the interpreter, as a reverse shell
    does.
author: Vivarium
level: high
tags: [attack.execution, attack.t1059.001, attack.t1095]
falsepositives:
    - A home-made tool for remote administration.
logsource: {product: windows, category: ps_script}
detection:
    socket:
        ScriptBlockText|re: '(?i)Sockets\.(TcpClient|TcpListener|Socket)\b'
    reads:
        ScriptBlockText|re: '(?i)\.(Read|ReadLine|Receive)\('
    evaluates:
        ScriptBlockText|re: '(?i)\b(iex|invoke-expression)\b|scriptblock\]::create'
    condition: socket and reads and evaluates
