title: Holds a program inside a document
description: >
    A program, a script or a shortcut is embedded in the document, where a reader can start it with a click.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1027.009]
falsepositives:
    - A technical guide with its script attached.
logsource: {category: file_feature}
detection:
    program:
        Kind: embedded_file
        Detail|re: '^(pe|elf|macho|shell|python|perl|script|batch|powershell|vbscript|javascript|lnk|hta|msi|jar) '
    # Notes and logs that quote commands can be taken for scripts, but open in an editor.
    note:
        Detail|re: '(?i)^(shell|python|perl|batch|powershell|vbscript|javascript) .*\.(txt|log|md|csv|json|xml)$'
    condition: program and not note
