rule password_hashes_text {
    meta:
        title = "Is a Perl script that opens the password hashes"
        description = "The script opens /etc/shadow by name. A run cannot show that, since Perl reads the file for any account that it looks up."
        author = "Vivarium"
        severity = "medium"
        attack = "T1003.008"
        tactic = "credential-access"
        scope = "file"
        falsepositives = "An audit of the accounts, or a tool that moves them to a directory."
    strings:
        $perl = /#![ \/a-z]{1,30}perl/
        $opened = /\n[^#\n]{0,80}\b(open|sysopen|read_file|slurp|copy)\b[^;\n]{0,60}["'<]\/etc\/g?shadow-?["']/
        $named = /\n[^#\n]{0,80}\$\w{1,30} ?= ?["']\/etc\/g?shadow-?["']/
    condition:
        $perl at 0 and ($opened or $named)
}
