title: Carries an archive or a program encoded in a page
description: >
    The page holds an encoded archive, disk image or program. A browser can save it as a download that no network
    filter has seen.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1027.006]
falsepositives:
    - A self-contained report that offers its data as an archive.
logsource: {category: file_feature}
detection:
    file:
        Kind: smuggled_file
        Detail|re:
            - '^(zip|7z|rar|cab|tar|iso|udf|vhdx?|dmg|squashfs) '
            - '^(pe|elf|macho|msi|jar|lnk|hta|chm|onenote) '
            # Pages encode their own scripts and compress their own data, so these types need a name that says more.
            - '(?i)^(gz|bz2|xz|zst) .*\.(tar\.[a-z0-9]+|tgz)$'
            - '(?i)^(shell|python|perl|script|batch|powershell|vbscript|javascript) .*\.(sh|py|pl|bat|cmd|ps1|vb[se]|jse?|wsf|hta)$'
    condition: file
