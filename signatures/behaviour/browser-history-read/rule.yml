title: Reads a browser's history or bookmarks
description: >
    Opened or searched for the files in which a browser keeps what its user has visited and marked.
author: Vivarium
level: low
tags: [attack.discovery, attack.t1217]
falsepositives:
    - A backup, or a tool that imports bookmarks.
logsource: {product: linux, category: file_access}
detection:
    store:
        TargetFilename|re:
            - '/(places|formhistory)\.sqlite$'
            - /bookmarkbackups/
            - '/(Default|Profile \d+|opera)/(Bookmarks|History|Top Sites)$'
    browser:
        Program: [firefox, firefox-esr, firefox-bin, chrome, chromium, chromium-browser, thunderbird]
    condition: store and not browser
---
title: Reads a browser's history or bookmarks
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|contains: [places.sqlite, bookmarks, .mozilla, google-chrome, .config/chromium, BraveSoftware]
    condition: search
