title: Cuts a file into pieces
description: >
    Split a file or an archive into parts of a fixed size.
author: Vivarium
level: informational
tags: [attack.exfiltration, attack.t1030]
falsepositives:
    - Backups to media or services with a size limit.
logsource: {product: linux, category: process_creation}
detection:
    split:
        Program: split
        Args|re: '(^| )(-[bCn]|--(bytes|line-bytes|number))'
    zip:
        Program: zip
        Args|re: '(^| )-s ?\d'
    others:
        Program: ['7z', '7za', rar]
        Args|re: ' -v\d'
    condition: split or zip or others
