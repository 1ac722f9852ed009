title: Has a member that some tools do not show
description: >
    The archive holds a member that its index leaves out, so a scanner and an unpacker can see different files.
author: Vivarium
level: low
tags: [attack.stealth, attack.t1564]
falsepositives:
    - An archive that was updated in place or joined to another.
logsource: {category: file_feature}
detection:
    member:
        Kind: hidden_member
    condition: member
