title: Uploads a file
description: >
    Ran a program that sends a local file to a server.
author: Vivarium
level: informational
tags: [attack.exfiltration, attack.t1048]
falsepositives:
    - Backups, deployment and reports.
logsource: {product: linux, category: process_creation}
detection:
    curl:
        Program: curl
        Args|re:
            - '(^| )(-[sSkfL]*T|--upload-file) '
            - '(^| )(-[sSkfL]*[Fd]|--form|--data(-binary|-urlencode)?) ?"?(\S+=)?[@<]'
    wget:
        Program: wget
        Args|contains: ['--post-file', '--body-file']
    tool:
        Program: [ftpput, ncftpput, wput]
    trivial:
        Program: [tftp, atftp, lftp]
        Args|re: '(^| )(-p|m?put)\b'
    condition: curl or wget or tool or trivial
