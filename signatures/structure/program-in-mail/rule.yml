title: Is a program, a script or a shortcut that came by mail
description: >
    The file can be run, and is attached to a mail, by itself or within an archive or a disk image.
author: Vivarium
level: low
tags: [attack.initial-access, attack.t1566.001]
falsepositives:
    - A script or a tool that colleagues pass on.
    - Source code in an archive.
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
    condition: program and mailed and not note
