title: Uploads a file of accounts or history
description: >
    A transfer program was told to send the list of accounts, the password hashes, a shell's history or SSH's folder.
author: Vivarium
level: medium
tags: [attack.exfiltration, attack.t1048, attack.t1005]
falsepositives:
    - A backup of settings to a server.
logsource: {product: linux, category: process_creation}
detection:
    web:
        Program: [curl, wget]
        Args|re:
            - '(@|<|-T |--upload-file |-file[= ])"?\S*(/etc/(passwd|g?shadow|sudoers)|_history|/\.ssh/id_\w+)("| |;|$)'
    copy:
        Program: [scp, rsync]
        Args|re: '(^| )[^: ]*(/etc/(passwd|g?shadow)|_history|/\.ssh/?) (.* )?\S+:\S*$'
    condition: web or copy
