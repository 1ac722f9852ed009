rule encoded_command_text {
    meta:
        title = "Holds code that decodes and runs a command"
        description = "Contains a line that passes base64 or hex straight to an interpreter. A script's own pipes show in no command line."
        author = "Vivarium"
        severity = "medium"
        attack = "T1140 T1027.010"
        tactic = "stealth"
        scope = "file"
        falsepositives = "An installer or a provisioning script that encodes a command to avoid quoting it."
    strings:
        $pipe = /(base64 (-d|--decode)|xxd (-p )?-r)[^\n;]{0,60}\| ?(sudo )?((\/usr)?\/bin\/)?(ba|da)?sh\b/
        $substitution = /(eval|sh -c) "?\$\([^\n)]{0,2000}base64 (-d|--decode)/
        $call = /\b(exec|eval|system)[( ][\w.(]{0,50}(b64decode|b85decode|decode_base64)\(/
    condition:
        any of them
}
