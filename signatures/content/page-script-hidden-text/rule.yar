rule page_script_hidden_text {
    meta:
        title = "Is a page that hides its script or its content"
        description = "A page's script decodes text and at once runs it, writes it as the page, or goes to it as an address."
        author = "Vivarium"
        severity = "medium"
        attack = "T1027 T1140"
        tactic = "stealth"
        scope = "file"
        falsepositives = "A page that hides a mail address from harvesters, or that a tool has protected against copying."
    strings:
        $script = /<script[\s>]/ nocase
        $run = /\b(eval|Function)\(\s{0,8}((decodeURIComponent|escape|unescape)\(){0,2}(window\.)?atob\(/
        $write = /document\.write(ln)?\(\s{0,8}((decodeURIComponent|escape|unescape)\(){0,2}(window\.)?atob\(/
        $go = /\blocation(\.href|\.replace|\.assign)?\s{0,4}[=(]\s{0,4}(window\.)?atob\(\s{0,4}["'`]/
        // Old counters escape a few brackets in this way, but not whole words.
        $escaped = /(eval|document\.write(ln)?)\(\s{0,8}(unescape|decodeURIComponent)\(\s{0,4}["'](%[0-9a-fA-F]{2}){20}/
        $codes = /(eval|document\.write(ln)?)\(\s{0,8}String\.fromCharCode\(([0-9]{2,3}, ?){20}/
        $start = /<(!doctype html|html|head|body|script|svg|meta)[\s>]/ nocase
    condition:
        // Large pages bundle libraries, which do all of this somewhere.
        filesize < 1MB and $start in (0..512) and $script and any of ($run, $write, $go, $escaped, $codes)
}
