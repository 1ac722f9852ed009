title: Has a macro that hides its strings
description: >
    A module spells words as character codes, or reverses or cuts up the name of an object that it creates or of a
    command that it runs.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1027.010]
falsepositives:
    - A workbook that hides a password, or that its vendor has obfuscated.
logsource: {category: file_feature}
detection:
    code:
        Kind: [macro, auto_run]
    # Codes of letters only: line ends, quotes and other alphabets are written in this way in good faith.
    spelt:
        Detail|re: '(?i)(Chr[BW]?\$?\( *(6[5-9]|[78][0-9]|9[0789]|1[01][0-9]|12[0-2]|&H[4-7][0-9a-f]) *\)[ _\r\n]*[&+][ _\r\n]*){5}'
    computed:
        Detail|re: '(?i)(Chr[BW]?\$?\( *[0-9]+ *([-+*/]|Xor) *[0-9]+ *\)[ _\r\n]*[&+][ _\r\n]*){4}'
    reversed:
        Detail|re: '(?i)(CreateObject|GetObject|Shell|\.Run|\.Exec)[ (]+StrReverse\('
    cut_up:
        Detail|re: '(?i)(CreateObject|GetObject|Shell)[ (]+("[a-z0-9.]{1,6}" *[&+] *){2,}"'
    condition: code and (spelt or computed or reversed or cut_up)
