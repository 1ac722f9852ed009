title: Takes messages from a chat service
description: >
    Asked a chat service's interface for the messages sent to a bot.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1102.002]
falsepositives:
    - A chat bot.
logsource: {product: linux, category: http_request}
detection:
    telegram:
        Url|re: '(?i)/bot[^/]+/getUpdates'
    discord:
        Method: GET
        Url|re: '/api/(v\d+/)?channels/\d+/messages'
    slack:
        Url|contains: /api/conversations.history
    condition: telegram or discord or slack
