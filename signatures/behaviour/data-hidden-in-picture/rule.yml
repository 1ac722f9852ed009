title: Hides data in a picture
description: >
    Used a steganography tool, or joined an archive or a script to the end of a picture.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1027.003]
falsepositives:
    - A puzzle or a watermark.
logsource: {product: linux, category: process_creation}
detection:
    tool:
        Program: [steghide, stegosuite, openstego]
        Args|re: 'embed|extract'
    other:
        Program: [outguess, stegsnow, jsteg]
        Args|re: '.'
    joined:
        Program: cat
        Args|re: '(?i)\.(jpe?g|png|gif|bmp) \S+\.(zip|tar|t?gz|7z|rar|sh)$'
    condition: tool or other or joined
