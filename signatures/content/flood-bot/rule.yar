rule flood_bot {
    meta:
        title = "Holds the commands of a flooding bot"
        description = "Contains the names of several kinds of flood, or such a name beside the IRC commands by which a bot takes orders."
        author = "Vivarium"
        severity = "high"
        attack = "T1498.001"
        tactic = "impact"
        scope = "file"
        falsepositives = "A load tester, a firewall's rules or an article that names the kinds of flood."
    strings:
        $flood_udp = /udp[ _.-]?flood/ nocase
        $flood_syn = /(syn|tcp|ack)[ _.-]?flood/ nocase
        $flood_http = /http[ _.-]?flood/ nocase
        $flood_slow = "slowloris" nocase
        $order = /["' :][!.](ddos|flood|udp|syn)[ "']/ nocase
        $irc_message = "PRIVMSG"
        $irc_nick = "NICK "
    condition:
        (all of ($irc_*) and ($order or any of ($flood_*))) or ($order and 2 of ($flood_*)) or all of ($flood_*)
}
