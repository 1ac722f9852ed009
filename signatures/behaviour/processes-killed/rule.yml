title: Kills processes that are not its own
description: >
    Tried to end or freeze a process that it had not started, or hunted for coin miners as their rivals do.
author: Vivarium
level: medium
tags: [attack.impact, attack.t1489]
falsepositives:
    - A script that restarts a service by signal.
logsource: {product: linux, category: process_signal}
detection:
    kill:
        Foreign: true
        Signal: [9, 15, 19]
    condition: kill
---
title: Kills processes that are not its own
logsource: {product: linux, category: process_creation}
detection:
    rivals:
        CommandLine|re: '^(\S*/)?(pkill|killall) .*(xmr|miner|stratum|cryptonight)'
    condition: rivals
