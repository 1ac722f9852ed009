title: Asks for a password in a dialog
description: >
    Showed a dialog with a hidden field for a password.
author: Vivarium
level: low
tags: [attack.collection, attack.t1056.002]
falsepositives:
    - Installers and front ends to sudo.
logsource: {product: linux, category: process_creation}
detection:
    dialog:
        Program: [zenity, yad, kdialog, whiptail, dialog]
        Args|contains: ['--password', '--hide-text']
    tool:
        Program: [ssh-askpass, x11-ssh-askpass, ksshaskpass, systemd-ask-password]
    condition: dialog or tool
