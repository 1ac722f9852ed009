title: Is a Windows program in a nearly empty disk image
description: >
    A disk image holds a program, a script or a shortcut and little else. Windows mounts an image on a double click, and
    may not mark its files as downloaded.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1553.005]
falsepositives:
    - A driver's or an installer's disc.
logsource: {category: item}
detection:
    program:
        Type: [pe, msi, lnk, hta, chm, jar, batch, powershell, vbscript, javascript]
        ParentType: [iso, udf, vhd, vhdx, disk]
        Siblings|lte: 5
    condition: program
