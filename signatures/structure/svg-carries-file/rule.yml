title: Is a picture that carries an encoded file
description: >
    The SVG file holds an encoded file that is no picture or font, which a browser can save or show.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1027.017]
falsepositives:
    - A drawing that keeps its own source inside it.
logsource: {category: file_feature}
detection:
    file:
        Type: svg
        Kind: smuggled_file
    condition: file
