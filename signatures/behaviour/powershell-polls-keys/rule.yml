title: Polls the keyboard from PowerShell
description: >
    A script block names the function that tells whether any key is down, whichever window has the focus.
author: Vivarium
level: medium
tags: [attack.collection, attack.t1056.001]
falsepositives:
    - A script that waits for a hot key.
logsource: {product: windows, category: ps_script}
detection:
    polls:
        ScriptBlockText|contains: GetAsyncKeyState
    condition: polls
