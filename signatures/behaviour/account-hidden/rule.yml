title: Hides an account from the login screen
description: >
    Marked an account as a system account for the display manager, or turned off the list of users.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1564.002]
falsepositives:
    - A script that hardens a desktop.
logsource: {product: linux, category: file_event}
detection:
    marked:
        TargetFilename: '/var/lib/AccountsService/users/*'
        Content|contains: 'SystemAccount=true'
    condition: marked
---
title: Hides an account from the login screen
logsource: {product: linux, category: process_creation}
detection:
    greeter:
        Program: [gsettings, dconf]
        Args|re: 'disable-user-list true'
    condition: greeter
