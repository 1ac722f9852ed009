title: Sends encoded data to a web server
description: >
    Sent a request whose body, or a value in whose address, is a long run of base64 or hexadecimal.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1132.001]
falsepositives:
    - Signed addresses and uploads to some APIs.
logsource: {product: linux, category: http_request}
detection:
    body:
        Body|re: '^(\{?\s*"?\w{1,20}"?\s*[=:]\s*"?)?[A-Za-z0-9+/%\r\n]{40,}={0,2}"?\}?\s*$'
    address:
        Url|re: '[?&]\w{1,8}=([A-Za-z0-9+/%]{66,}|[A-Za-z0-9+/]{18,}=)'
    condition: body or address
