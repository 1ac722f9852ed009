title: Is the only file of a locked archive, and can be run
description: >
    An archive with a password holds one program, script or shortcut and nothing else. The lock keeps scanners from
    reading it.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1027.013]
falsepositives:
    - A tool that was locked to pass a mail filter.
    - A sample that analysts pass on.
logsource: {category: item}
detection:
    program:
        Type: [pe, msi, lnk, hta, chm, jar, batch, powershell, vbscript, javascript,
            elf, macho, shell, python, perl, script]
    # Notes and logs that quote commands can be taken for scripts, but open in an editor.
    note:
        Type: [shell, python, perl, batch, powershell, vbscript, javascript]
        Extension: [txt, log, md, csv, json, xml]
    alone:
        WasLocked: true
        Siblings: 0
    condition: program and alone and not note
