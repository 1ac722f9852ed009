rule remote_shell_text {
    meta:
        title = "Holds the code of a reverse shell"
        description = "Contains a command or a few lines that tie a shell to a network connection."
        author = "Vivarium"
        severity = "medium"
        attack = "T1095"
        tactic = "command-and-control"
        scope = "file"
        falsepositives = "A guide or a detection rule that quotes such a command, or a remote debugging aid."
    strings:
        $line_device = /sh -i\s{0,4}[0-9]?[<>]{1,2}&?\s{0,4}\/dev\/(tcp|udp)\//
        $line_netcat = /\b(nc|ncat|netcat) [^\n|;]{0,60}-[ec] (\/usr)?\/bin\/(ba|da)?sh\b/
        $line_fifo = /sh( -i)? 2>&1 ?\| ?(nc|ncat|netcat|telnet|openssl s_client) /
        $line_socat = /socat [^\n]{0,80}exec:['"]?(\/bin\/)?(ba)?sh\b/ nocase
        $tie_python = /dup2\(\w{1,20}\.fileno\(\), ?\w{1,10}\)/
        $tie_perl = /open\(STDIN, ?["'][<>]&\w/
        $connect = /\b(connect|create_connection|accept)\(/
        $shell = /["'](\/bin\/(ba|da)?sh( -i)?|(ba)?sh -i)["']/
    condition:
        any of ($line_*) or (any of ($tie_*) and $connect and $shell)
}
