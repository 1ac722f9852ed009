title: Pipes a download into an interpreter
description: >
    Ran a command line that fetches a script and runs it unseen.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1105]
falsepositives:
    - The one-line installer of many tools.
logsource: {product: linux, category: process_creation}
detection:
    command:
        CommandLine|re:
            - '\b(curl|wget)\s[^;\n]*[^|]\|\s*(sudo\s+(-\w+\s+)*)?(\S*/)?((ba|da|z)?sh\b|(python[23]?|perl|ruby|php|node)(\s+-)?\s*($|[;&)]))'
            - '\b((ba|da|z)?sh(\s+-c)?|eval|source)\s+"?(\$\(|<\(|`)\s*(curl|wget)\s'
    condition: command
