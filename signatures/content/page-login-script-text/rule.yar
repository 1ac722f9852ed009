rule page_login_script_text {
    meta:
        title = "Is a page whose script sends a password away"
        description = "A small page has a password field, perhaps disguised or added later, and a script that sends what was typed to a fixed or encoded address."
        author = "Vivarium"
        severity = "medium"
        attack = "T1056.003"
        tactic = "credential-access"
        scope = "file"
        falsepositives = "A saved copy of a sign-in page that names its own server in full."
    strings:
        $start = /<(!doctype html|html|head|body|script|svg|meta|input|form)[\s>]/ nocase
        $password = /type\s{0,2}=\s{0,2}["']?password["'\s>]|-webkit-text-security\s{0,2}:\s{0,2}(disc|circle|square)/ nocase
        $reads = /\.value\b|\.val\(\)|new FormData\(/
        $sends = /(\bfetch\(|sendBeacon\(|new WebSocket\(|Image\(\)\.src\s{0,2}=|["']POST["'],|\$\.post\()\s{0,4}(atob\(|["'`](http|ws)s?:\/\/)/
        $own_machine = /:\/\/(localhost|127\.0\.0\.1)[:\/]/
    condition:
        // Large pages bundle libraries, which do all of this somewhere.
        filesize < 100KB and $start in (0..512) and $password and $reads and $sends and #sends > #own_machine
}
