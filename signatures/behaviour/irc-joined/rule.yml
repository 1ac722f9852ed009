title: Talks to an IRC server
description: >
    Spoke IRC, over which many bots take their orders.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1071]
falsepositives:
    - A chat client or a notification bot.
logsource: {product: linux, category: network_flow}
detection:
    irc:
        Service: irc
    condition: irc
