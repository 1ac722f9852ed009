rule page_shuns_inspection_text {
    meta:
        title = "Is a page that turns scanners and inspectors away"
        description = "A small page tests for an automated browser or blocks the developer tools, and redirects or asks for a password."
        author = "Vivarium"
        severity = "medium"
        attack = "T1497.001 T1622"
        tactic = "stealth"
        scope = "file"
        falsepositives = "A quiz or a gallery that is protected against copying."
    strings:
        $start = /<(!doctype html|html|head|body|script|svg|meta)[\s>]/ nocase
        $robot = /navigator\.webdriver|callPhantom|HeadlessChrome/
        $tools = /keyCode\s{0,2}===?\s{0,2}123|key\s{0,2}===?\s{0,2}["']F12["']/
        $leaves = /\blocation(\.href|\.replace|\.assign)?\s{0,4}(=[^=]|\()/
        $password = /type\s{0,2}=\s{0,2}["']?password/ nocase
    condition:
        // Large pages bundle libraries, which do all of this somewhere.
        filesize < 100KB and $start in (0..512) and ($robot or $tools) and ($leaves or $password)
}
