title: A page builds a program or an archive
description: >
    A script in the page made a file that can run, or that can hold one, and had the browser save it, so that no gateway saw it pass.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1027.006]
falsepositives:
    - A web tool that exports its result as an archive.
logsource: {product: browser, category: page_download}
detection:
    built:
        Built: true
        Name|re: '(?i)\.(exe|scr|com|dll|msi|bat|cmd|vbs|js|hta|lnk|ps1|jar|sh|zip|rar|7z|iso|img|vhdx?|cab|jse|vbe|wsf|cpl|msc|chm|one|url|xll|msix|appx|reg|docm|xlsm|gz|tgz|tar|xz|arj|ace|lzh|apk|dmg|deb|desktop)$'
    condition: built
