title: Fetches text from a paste site
description: >
    Read from a site where anyone can leave text, as malware does to learn its server or its next step.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1102.001]
falsepositives:
    - A script that someone shared as a paste.
logsource: {product: linux, category: http_request}
detection:
    paste:
        Method: GET
        Host|re:
            - '(?i)(^|\.)(pastebin|hastebin|ghostbin|dpaste|termbin|rentry|privatebin|controlc|justpaste|sprunge|paste)\.\w'
    page:
        Method: GET
        Host: [telegra.ph, ix.io]
    condition: paste or page
