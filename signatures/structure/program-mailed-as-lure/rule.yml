title: Is a Windows program that was wrapped as a lure in a mail
description: >
    A mail carries a program, a script or a shortcut with few other files, and either names it like paperwork or keeps
    it from filters with a password or a disk image.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.001]
falsepositives:
    - A tool that was locked to pass a mail filter.
    - A script that makes invoices, sent by its author.
logsource: {category: item}
detection:
    program:
        Type: [pe, msi, lnk, hta, chm, jar, batch, powershell, vbscript, javascript]
        Siblings|lte: 5
    mailed:
        Ancestors: [mail, msg, tnef]
    # Notes and logs that quote commands can be taken for scripts, but open in an editor.
    note:
        Extension: [txt, log, md, csv, json, xml]
    paperwork:
        Name|re:
            - '(?i)(^|[^a-z])(invoice|receipt|remittance|payment|payslip|quotation|purchase.?order|voicemail)([^a-z/][^/]*)?$'
            - '(?i)(^|[^a-z])(bank.?statement|waybill|shipping.?doc[a-z]*|rechnung|factur[ae]|fattura)([^a-z/][^/]*)?$'
    locked:
        WasLocked: true
    disk_image:
        Ancestors: [iso, udf, vhd, vhdx, disk]
    condition: program and mailed and not note and (paperwork or locked or disk_image)
