title: Listens to the whole keyboard
description: >
    Set a hook that is given the keys which are pressed in every program.
author: Vivarium
level: medium
tags: [attack.collection, attack.t1056.001]
falsepositives:
    - A tool for hotkeys, macros or accessibility.
logsource: {product: windows, category: api_call}
detection:
    hook:
        Api: NtUserSetWindowsHookEx
        Arguments: ['kind=0x2', 'kind=0xd']
    everywhere:
        Arguments: 'thread_id=0x0'
    condition: hook and everywhere
