rule ransom_note_text {
    meta:
        title = "Holds the text of a ransom note"
        description = "Says that the reader's files are encrypted, and asks for payment."
        author = "Vivarium"
        severity = "high"
        attack = "T1486"
        tactic = "impact"
        scope = "file"
        falsepositives = "An article, a training text or a detection rule that quotes a ransom note."
    strings:
        $claim = /your [a-z, ]{0,40}(files|documents|data) (have been|has been|are|were) (now )?(encrypted|locked)/ nocase
        $coin = /\b(bitcoins?|btc|monero|xmr|ransom)\b/ nocase
        $demand = /\b(pay|send) [^\n]{0,60}to (decrypt|recover|restore|unlock|get them back)/ nocase
    condition:
        $claim and ($coin or $demand)
}
