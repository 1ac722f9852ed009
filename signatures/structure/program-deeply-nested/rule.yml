title: Is a program that lies alone under many layers
description: >
    A program, a script or a shortcut is the only file of an archive that lies within several other containers. Scanners
    give up at some depth.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1027.015]
falsepositives:
    - A release that was packed again on its way, or forwarded several times.
logsource: {category: item}
detection:
    program:
        Type: [pe, msi, lnk, hta, chm, jar, batch, powershell, vbscript, javascript,
            elf, macho, shell, python, perl, script]
    # Notes and logs that quote commands can be taken for scripts, but open in an editor.
    note:
        Type: [shell, python, perl, batch, powershell, vbscript, javascript]
        Extension: [txt, log, md, csv, json, xml]
    mailed:
        Ancestors: [mail, msg, tnef]
    alone:
        ParentType: [zip, 7z, rar, cab, arj, lzh]
        Siblings: 0
    deep:
        Depth|gte: 3
    # A mail is a layer that hides nothing.
    deeper:
        Depth|gte: 4
    condition: program and alone and not note and (deeper or (deep and not mailed))
