title: Reaches for a browser's cookies
description: >
    Opened or searched for the file in which a browser keeps the cookies of its sessions, whether or not it exists.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1539]
falsepositives:
    - A backup of a home folder, or a downloader that borrows the browser's session.
logsource: {product: linux, category: file_access}
detection:
    store:
        TargetFilename|re: '/(cookies\.sqlite|(Default|Network|Profile \d+|Slack|discord)/Cookies)$'
    browser:
        Program: [firefox, firefox-esr, firefox-bin, chrome, chromium, chromium-browser, thunderbird]
    walk:
        Action: list
        Refused: false
    # A backup of a whole home folder.
    sweep:
        Program: [tar, rsync, zip, borg, restic]
        CommandLine|re: ' (/home(/[^/ ]+)?|/root)/?( |$)'
    aimed:
        CommandLine|re: ' ([^ -]\S*/)?\.\w| -[T@]|files-from'
    condition: store and not browser and not walk and (aimed or not sweep)
---
title: Reaches for a browser's cookies
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind, sqlite3]
        Args|contains: [cookies.sqlite, /Cookies, moz_cookies]
    condition: search
