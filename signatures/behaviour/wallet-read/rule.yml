title: Reaches for a cryptocurrency wallet
description: >
    Opened or searched for the file that holds a wallet's keys, whether or not it exists.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1552.004, attack.t1005]
falsepositives:
    - A backup of a home folder, or the wallet's own program.
logsource: {product: linux, category: file_access}
detection:
    wallet:
        TargetFilename|re:
            - '/(wallet\.dat|\.electrum(-\w+)?/wallets(/.*)?|\.ethereum/keystore(/.*)?|\.config/solana/id\.json)$'
            - '/(exodus\.wallet|Monero/wallets|\.walletwasabi/client/Wallets|nkbihfbeogaeaoehlefnkodbefgpgknn)(/|$)'
    walk:
        Action: list
        Refused: false
    # A backup of a whole home folder.
    sweep:
        Program: [tar, rsync, zip, borg, restic]
        CommandLine|re: ' (/home(/[^/ ]+)?|/root)/?( |$)'
    aimed:
        CommandLine|re: ' ([^ -]\S*/)?\.\w| -[T@]|files-from'
    condition: wallet and not walk and (aimed or not sweep)
---
title: Reaches for a cryptocurrency wallet
logsource: {product: linux, category: process_creation}
detection:
    search:
        Program: [find, locate, mlocate, plocate, fd, fdfind]
        Args|contains: [wallet.dat, default_wallet, .wallet, UTC--]
    condition: search
