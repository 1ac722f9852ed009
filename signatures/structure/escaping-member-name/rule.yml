title: Has a member whose name leaves its folder
description: >
    A member's path is absolute or climbs out of the archive, so a careless unpacker writes it elsewhere on the disk.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1036]
falsepositives:
    - A backup that was made with absolute paths.
logsource: {category: file_feature}
detection:
    member:
        Kind: escaping_name
    # Some services put an entry for the root in every archive.
    root:
        Detail|re: '^[\\/]+$'
    condition: member and not root
