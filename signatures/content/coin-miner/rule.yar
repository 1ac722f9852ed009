rule coin_miner {
    meta:
        title = "Holds a coin miner's settings"
        description = "Contains the address of a mining pool together with a miner's options or protocol."
        author = "Vivarium"
        severity = "high"
        attack = "T1496.001"
        tactic = "impact"
        scope = "file memory"
        falsepositives = "A miner that its owner installed, or a tool or an article that lists miners' marks."
    strings:
        $pool = /stratum[0-9]?\+(tcp|ssl|tls):\/\/[a-z0-9%]/ nocase
        $sign_donate = "donate-level"
        $sign_subscribe = "mining.subscribe"
        $sign_authorize = "mining.authorize"
        $sign_cryptonight = "cryptonight" nocase
        $sign_randomx = "randomx" nocase fullword
        $sign_rx = "rx/0" fullword
        $sign_xmrig = "xmrig" nocase
        $login = /stratum\+(tcp|ssl|tls):\/\/[!-~]{4,80} (-u|--user)[ =]/
    condition:
        $login or ($pool and any of ($sign_*)) or 4 of ($sign_*)
}
