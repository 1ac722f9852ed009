title: Leaves a ransom note
description: >
    Wrote a file whose name tells the reader how to get their files back.
author: Vivarium
level: high
tags: [attack.impact, attack.t1486]
falsepositives:
    - The manual of an encryption or recovery tool.
logsource: {category: file_event}
detection:
    note:
        TargetFilename|re: '(?i)[/\\][^/\\]*(ransom|how.?to.?(decrypt|unlock)|(decrypt|recover|restore|unlock).?(my|your).?(files|data)|decrypt.?(instructions|files|info)|read.?me.{0,5}(decrypt|unlock)|files.{0,12}(encrypted|locked))[^/\\]*\.(txt|html?|hta|rtf)$'
    condition: note
