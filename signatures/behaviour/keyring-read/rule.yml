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
    condition: store and not owner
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
