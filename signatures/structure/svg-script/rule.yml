title: Has a script in an SVG picture
description: >
    The picture holds a script, which a browser runs when it opens the file.
author: Vivarium
level: low
tags: [attack.execution, attack.t1059.007]
falsepositives:
    - An interactive chart or diagram.
logsource: {category: file_feature}
detection:
    script:
        Kind: script
        Type: svg
    condition: script
