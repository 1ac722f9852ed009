title: Unpacks a program into a temporary folder
description: >
    Took a program out of an archive or a compressed stream.
author: Vivarium
level: informational
tags: [attack.stealth, attack.t1027.015]
falsepositives:
    - An installer.
logsource: {product: linux, category: file_event}
detection:
    unpacked:
        Program: [tar, unzip, gzip, gunzip, xz, unxz, bzip2, bunzip2, zstd, '7z', '7za', cpio]
        TargetType: elf
        TargetFilename|startswith: [/tmp/, /var/tmp/, /dev/shm/]
    condition: unpacked
