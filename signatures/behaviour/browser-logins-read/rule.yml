title: Reaches for a browser's saved logins
description: >
    Opened or searched for the files in which a browser keeps passwords and their key, whether or not they exist.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1555.003]
falsepositives:
    - A backup of a home folder, or a tool that moves a browser's profile.
logsource: {product: linux, category: file_access}
detection:
    store:
        TargetFilename|re: '/(logins\.json|key[34]\.db|signons\.sqlite|Login Data( For Account)?)$'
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
title: Reaches for a browser's saved logins
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind, sqlite3]
        Args|contains: [logins.json, key4.db, key3.db, 'Login Data']
    tool:
        Program|startswith: [firefox_decrypt, firepwd, hack-browser-data]
    condition: search or tool
