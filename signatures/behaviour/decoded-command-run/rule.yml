title: Decodes a command and runs it
description: >
    Ran a command line that passes base64 or hex straight to an interpreter, which hides what it does.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1140, attack.t1027.010]
falsepositives:
    - A management tool that encodes commands to avoid quoting them.
logsource: {product: linux, category: process_creation}
detection:
    command:
        CommandLine|re:
            - '\b(base(32|64)\s+(-d\w*|--decode)|xxd\s+(-p\s+)?-r|openssl\s+(enc|base64)\s[^|]*-d)[^;\n]*\|\s*(sudo\s+)?(\S*/)?((ba|da|z)?sh\b|(python3?|perl)(\s+-)?\s*($|[;&)]))'
            - '\b(eval|sh -c)\s+"?\$\([^)]*base64\s+(-d|--decode)'
            - '\b(exec|eval)\s*\(.{0,60}(b64decode|decode_base64)\b'
    condition: command
