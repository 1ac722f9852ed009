title: Packs files with an archiver
description: >
    Ran a program that makes an archive or compresses files.
author: Vivarium
level: informational
tags: [attack.collection, attack.t1560.001]
falsepositives:
    - Backups, builds and log rotation.
logsource: {product: linux, category: process_creation}
detection:
    tar:
        Program: [tar, bsdtar]
        Args|re:
            - '^-?[a-zA-Z]*c[a-zA-Z]*( |$)'
            - '(^| )(-[zjJvpP]*c[zjJvpPf]*|--create)( |$)'
    zip:
        Program: zip
        Args|re: '\S \S'
    others:
        Program: ['7z', '7za', '7zr', '7zz', rar]
        Args|re: '^a '
    cpio:
        Program: cpio
        Args|re: '(^| )(-o|--create)'
    compressor:
        Program: [gzip, bzip2, xz, zstd, lz4, pigz]
    unpacks:
        Program: [gzip, bzip2, xz, zstd, lz4, pigz]
        Args|re: '(^| )(-[a-z]*[dtlV][a-z]*|--(decompress|uncompress|test|list|version))( |$)'
    condition: (tar or zip or others or cpio or compressor) and not unpacks
