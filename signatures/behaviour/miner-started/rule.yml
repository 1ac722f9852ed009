title: Starts a coin miner
description: >
    Ran a well-known miner, or a program with a pool's address or a miner's options.
author: Vivarium
level: high
tags: [attack.impact, attack.t1496.001]
falsepositives:
    - An owner who mines.
logsource: {product: linux, category: process_creation}
detection:
    name:
        Program: ['xmrig*', 'xmr-stak*', minerd, 'cpuminer*', ccminer, cgminer, bfgminer, ethminer, nbminer, lolminer]
    options:
        Args|re:
            - 'stratum\d?\+(tcp|ssl|tls)://'
            - '--donate-level|--randomx-|--cpu-max-threads-hint'
            - '(-a|--algo|--coin)[ =](rx/0|cryptonight|randomx|monero)'
    search:
        Program: [grep, egrep, pgrep, pkill, killall, sed, awk, echo, printf]
    condition: (name or options) and not search
