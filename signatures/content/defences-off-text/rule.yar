rule defences_off_text {
    meta:
        title = "Holds commands that switch off defences"
        description = "Contains several commands against the firewall, SELinux or the shell's history. Shell built-ins, and tools that the guest lacks, leave no event."
        author = "Vivarium"
        severity = "medium"
        attack = "T1685"
        tactic = "defense-impairment"
        scope = "file"
        falsepositives = "A script that resets the firewall or SELinux on a test machine, or clears the history of a new image."
    strings:
        $iptables = /iptables (-F|--flush)/
        $ufw = "ufw disable"
        $selinux = "setenforce 0"
        $history_file = /unset HISTFILE\b|HISTFILE=\/dev\/null/
        $history_size = /HIST(FILE)?SIZE=0\b/
        $history_clear = "history -c" fullword
    condition:
        2 of them
}
