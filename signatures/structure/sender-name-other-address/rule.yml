title: Shows another address as the name of its sender
description: >
    The display name holds an address that the mail does not come from. Many mail programs show only the name.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1684.001]
falsepositives:
    - A contact form or a ticket system that shows its customer's address.
    - A person whose display name is an older address.
logsource: {category: mail}
detection:
    name:
        NameHasOtherAddress: true
    relayed:
        FromName|re: '(?i)(^|[ (])(via|on behalf of|through) '
    condition: name and not relayed
