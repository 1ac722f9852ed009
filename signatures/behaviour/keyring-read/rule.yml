title: Reaches for the desktop's keyring
description: >
    Opened the files of the GNOME or KDE keyring, or ran a tool that empties password stores.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1555]
falsepositives:
    - A backup of a home folder.
logsource: {product: linux, category: file_access}
detection:
    store:
        TargetFilename|re: '/\.(local/share/(keyrings|kwalletd)|gnome2/keyrings)/.+'
    owner:
        Program|startswith: [gnome-keyring, kwalletd]
    walk:
        Action: list
        Refused: false
    # A backup of a whole home folder.
    sweep:
        Program: [tar, rsync, zip, borg, restic]
        CommandLine|re: ' (/home(/[^/ ]+)?|/root)/?( |$)'
    aimed:
        CommandLine|re: ' ([^ -]\S*/)?\.\w| -[T@]|files-from'
    condition: store and not owner and not walk and (aimed or not sweep)
---
title: Reaches for the desktop's keyring
logsource: {product: linux, category: process_creation}
detection:
    everything:
        Program: secret-tool
        Args|re: '^search (.* )?--(all|unlock)'
    tool:
        Program|startswith: lazagne
    script:
        Program|startswith: python
        Args|contains: lazagne
    condition: everything or tool or script
