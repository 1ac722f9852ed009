title: Loads a library that it wrote
description: >
    A program opened a shared library that the run had put in a temporary or home folder.
author: Vivarium
level: informational
tags: [attack.execution, attack.t1129]
falsepositives:
    - A build that tests its library, or a program that unpacks its own.
logsource: {product: linux, category: file_access}
detection:
    library:
        Action: read
        TargetOrigin: [written, downloaded]
        TargetFilename|re: '^/(tmp|var/tmp|dev/shm|home|root)/.*\.so(\.\d+)*$'
    handler:
        Program: [ld, 'ld.*', '*-ld', cp, mv, install, tar, strip, file, cat, rm, objdump, readelf, nm, ldconfig,
            '*sum', zip, gzip]
    condition: library and not handler
