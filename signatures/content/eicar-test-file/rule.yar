rule eicar_test_file {
    meta:
        title = "Is the EICAR test file"
        description = "The harmless file that scanners agree to report, so that an installation can be checked."
        author = "Vivarium"
        severity = "critical"
        attack = "T1204.002"
        tactic = "execution"
        scope = "file"
        falsepositives = "A test of a scanner. The file itself is always harmless."
    strings:
        // In hex, so that no scanner takes this file for it.
        $text = {
            58 35 4F 21 50 25 40 41 50 5B 34 5C 50 5A 58 35 34 28 50 5E 29 37 43 43
            29 37 7D 24 45 49 43 41 52 2D 53 54 41 4E 44 41 52 44 2D 41 4E 54 49 56
            49 52 55 53 2D 54 45 53 54 2D 46 49 4C 45 21 24 48 2B 48 2A
        }
    condition:
        $text at 0 and filesize <= 128
}
