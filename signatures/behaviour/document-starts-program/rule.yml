title: A document starts a program
description: >
    The program that showed a document started another.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1204.002]
falsepositives:
    - A macro in a company's own template that calls a helper.
logsource: {product: linux, category: process_creation}
detection:
    started:
        ParentImage: [/usr/lib/libreoffice/program/soffice.bin, /usr/lib/mupdf/mupdf-x11]
    condition: started
