title: Hands a shell to the network
description: >
    Started a shell whose commands come from a network connection, directly or through netcat and a pipe.
author: Vivarium
level: high
tags: [attack.execution, attack.t1059.004]
falsepositives:
    - A service in the style of inetd that is written in shell.
logsource: {product: linux, category: process_creation}
detection:
    shell:
        Image|re: '/((ba|da|a|z|k|c|tc)?sh|busybox)$'
    from_socket:
        StandardInput: socket
    interactive_from_pipe:
        StandardInput: pipe
        CommandLine|re: '^\S+ -i$'
    relay:
        CommandLine|re:
            - '^(sudo )?(\S*/)?(busybox )?(nc|ncat|netcat)(\.\w+)? (.* )?(-[a-z]*[ec]|--(sh-)?exec) \S*sh\b'
            - '^(sudo )?(\S*/)?socat .*(?i:exec|system):\S*sh\b'
            - 'sh -i\s*[0-9]?[<>]+&?\s*/dev/(tcp|udp)/'
    terminal_for_socket:
        ParentCommandLine|contains|all: [socket, pty.spawn]
    condition: (shell and (from_socket or interactive_from_pipe or terminal_for_socket)) or relay
