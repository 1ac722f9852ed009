title: Reaches for a password manager's vault
description: >
    Opened, searched for or exported the vault of a password manager.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1555.005]
falsepositives:
    - A backup of a home folder, or a move to another password manager.
logsource: {product: linux, category: file_access}
detection:
    vault:
        TargetFilename|re:
            - '\.(kdbx?|psafe3)$'
            - '/\.password-store/.+\.gpg$'
            - '/\.config/(Bitwarden[^/]*/data\.json|1Password/.+\.sqlite)$'
    owner:
        Program: [keepassxc, keepassxc-cli, keepass2, pass, gpg, gpg2, bw, op]
    walk:
        Action: list
        Refused: false
    # A backup of a whole home folder.
    sweep:
        Program: [tar, rsync, zip, borg, restic]
        CommandLine|re: ' (/home(/[^/ ]+)?|/root)/?( |$)'
    aimed:
        CommandLine|re: ' ([^ -]\S*/)?\.\w| -[T@]|files-from'
    condition: vault and not owner and not walk and (aimed or not sweep)
---
title: Reaches for a password manager's vault
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|contains: [.kdbx, .password-store, .psafe3]
    export:
        Program: [keepassxc-cli, bw, lpass]
        Args|re: '^export\b'
    cracker:
        Program: keepass2john
    condition: search or export or cracker
