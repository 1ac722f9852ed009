title: Writes over the system's programs
description: >
    Wrote among the programs or core libraries that belong to the package manager.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1554]
falsepositives:
    - An installer that uses /usr/bin rather than /usr/local/bin.
logsource: {product: linux, category: file_event}
detection:
    program:
        TargetFilename|re:
            - '^(/usr)?/s?bin/.'
            - '^(/usr)?/lib(64)?/([^/]+/)?(libc\.so|ld-linux|libkeyutils\.so|libpam\.so|libcrypt\.so)'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    link:
        Action: link
    # A link cannot be made over a file: `ln -f` replaces one by renaming, which counts.
    new_name:
        Action: link
        TargetFilename|re: '^(/usr)?/s?bin/'
        SourceFilename|re: '^/(etc/alternatives|opt|usr)(/[^./][^/]*)+$'
    # What it moves into place has been judged already, when it was made.
    staged:
        Action: rename
        SourceFilename|re: '^/usr/s?bin/[^/]+\.dpkg-(tmp|new)$'
    condition: program and not (package_manager or new_name or staged) and not (package_script and link)
