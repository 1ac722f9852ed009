title: Writes a web shell
description: >
    Wrote a server page that hands a value from its request to a shell, or evaluates it.
author: Vivarium
level: high
tags: [attack.persistence, attack.t1505.003]
falsepositives:
    - An administration panel with a console.
logsource: {product: linux, category: file_event}
detection:
    page:
        TargetFilename: ['*.php', '*.php?', '*.phtml', '*.phar', '*.jsp', '*.jspx']
        Content|re:
            - '(?i)\b(system|exec|shell_exec|passthru|popen|eval|assert)\s*\([a-z0-9_ (@]{0,40}\$_(GET|POST|REQUEST|COOKIE)'
            - '\.exec\(\s*request\.getParameter'
    condition: page
