rule invisible_text {
    meta:
        title = "Holds a long run of characters that nobody can see"
        description = "Contains 64 or more variation selectors, tag characters, fillers or zero-width characters in a row, which can carry a command past a reader."
        author = "Vivarium"
        severity = "low"
        attack = "T1027.018"
        tactic = "stealth"
        scope = "file"
        falsepositives = "A table of Unicode's characters, or a newsletter that pads its preview."
    strings:
        $selectors_or_tags = /(\xF3\xA0[\x80-\x87][\x80-\xBF]){64}/
        $zero_width = /(\xE2\x80[\x8B-\x8D]){64}/
        $fillers = /(\xE3\x85\xA4|\xEF\xBE\xA0){64}/
    condition:
        any of them
}
