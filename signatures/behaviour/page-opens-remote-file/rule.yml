title: A page hands its reader a remote program or folder
description: >
    A page that came as a file went by itself to a program or a disk image on a server, or asked Windows to open a
    remote folder, document or installer.
author: Vivarium
level: medium
tags: [attack.execution, attack.t1204.001]
falsepositives:
    - A saved page whose download starts by itself.
logsource: {product: browser, category: page_navigation}
detection:
    handler:
        Url|re: '(?i)^(search(-ms)?|ms-(msdt|appinstaller|officecmd|word|excel|powerpoint)):'
    program:
        Url|re: '(?i)^https?://[^/]+/[^?#]*\.(exe|scr|msi|msix|bat|cmd|vbs|wsf|hta|lnk|ps1|jar|iso|img|vhdx?|apk)([?#]|$)'
    served:
        PageUrl|startswith: http
    opened:
        Cause: opened
    condition: (handler or program) and not (served or opened)
