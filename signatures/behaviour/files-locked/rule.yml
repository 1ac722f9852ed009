title: Gives files the extension of ransomware
description: >
    Renamed a file, or wrote a copy of a document, with an extension that marks it as held hostage.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1486]
falsepositives:
    - A tool that encrypts documents at their owner's request.
logsource: {category: file_event}
detection:
    marked:
        TargetFilename|re:
            - '(?i)\.\w+\.(locked|encrypted|crypted|crypt|crypto|ransom\w*|pwned)$'
            - '(?i)\.(docx?|xlsx?|pptx?|od[ts]|pdf|jpe?g|png)\.(enc|aes|xor)$'
    renamed:
        Action: rename
        TargetFilename|endswith: [.locked, .encrypted, .crypted, .enc]
    finished_file:
        SourceFilename|endswith: [.tmp, .part]
    condition: marked or (renamed and not finished_file)
