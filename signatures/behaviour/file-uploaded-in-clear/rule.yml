title: Uploads a file without encryption
description: >
    Sent a local file over plain HTTP or FTP.
author: Vivarium
level: low
tags: [attack.exfiltration, attack.t1048.003]
falsepositives:
    - Reports and backups inside a network.
logsource: {product: linux, category: process_creation}
detection:
    upload:
        Program: [curl, wget]
        Args|re:
            - '(^| )(-[sSkfL]*T|--upload-file|--post-file|--body-file)[ =]'
            - '(^| )(-[sSkfL]*[Fd]|--form|--data(-binary|-urlencode)?) ?"?(\S+=)?[@<]'
    clear:
        Args|contains: ['http://', 'ftp://']
    tool:
        Program: [ftpput, ncftpput, wput]
    condition: (upload and clear) or tool
