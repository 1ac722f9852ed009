title: Talks to a mining pool
description: >
    Sent the Stratum protocol's login or subscription.
author: Vivarium
level: high
tags: [attack.impact, attack.t1496.001]
falsepositives:
    - An owner who mines.
logsource: {product: linux, category: network_flow}
detection:
    stratum:
        Preview|re: '"method"\s*:\s*"(mining\.(subscribe|authorize|submit)|eth_submitLogin)"'
    monero:
        Preview|re: '"method"\s*:\s*"login"'
        Preview|contains|all: ['"pass"', '"agent"']
    condition: stratum or monero
