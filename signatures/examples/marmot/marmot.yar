rule marmot
{
    meta:
        title = "Holds the configuration of Marmot"
        description = "Marmot is a made-up family. Its configuration follows a mark, in hexadecimal, under a key of one byte."
        author = "Vivarium"
        family = "Marmot"
        severity = "critical"
        attack = "T1027.013"
        extractor = "marmot"
    strings:
        $mark = /MARMOT1:[0-9a-f]{16}/
    condition:
        $mark
}
