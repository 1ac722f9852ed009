title: Posts to a webhook
description: >
    Sent data to a chat service's webhook or bot.
author: Vivarium
level: low
tags: [attack.exfiltration, attack.t1567.004]
falsepositives:
    - Notifications from builds and monitoring.
logsource: {product: linux, category: http_request}
detection:
    hook:
        Method: [PUT, POST]
        Url|contains: [/api/webhooks/, '://hooks.', /webhookb2/, '://webhook.']
    bot:
        Url|re: '(?i)/bot[^/]+/send[A-Z]\w+'
    condition: hook or bot
