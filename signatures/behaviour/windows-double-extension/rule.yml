title: Writes a program that is named like a document
description: >
    Gave a program or a script a document's extension in front of its own, which Windows hides.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036.007]
falsepositives:
    - A tool that makes self-extracting documents.
logsource: {product: windows, category: file_event}
detection:
    disguised:
        TargetFilename|re:
            - '(?i)\.(pdf|docx?|xlsx?|pptx?|rtf|txt|jpe?g|png|mp[34])\s*\.(exe|scr|com|pif|bat|cmd|vb[se]|hta)$'
    condition: disguised
