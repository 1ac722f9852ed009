title: Uploads a file over SSH or TLS
description: >
    Sent a local file with scp, rsync or sftp, or over HTTPS.
author: Vivarium
level: informational
tags: [attack.exfiltration, attack.t1048.002]
falsepositives:
    - Backups and deployment.
logsource: {product: linux, category: process_creation}
detection:
    copy:
        Program: [scp, rsync]
        Args|re: ' [\w@.$"{}-]+:([^: ]\S*)?$'
    remote_file:
        Program: ssh
        Args|re: '\b(cat ?>|dd of=)'
    upload:
        Program: [curl, wget]
        Args|re:
            - '(^| )(-[sSkfL]*T|--upload-file|--post-file|--body-file)[ =]'
            - '(^| )(-[sSkfL]*[Fd]|--form|--data(-binary|-urlencode)?) ?"?(\S+=)?[@<]'
    encrypted:
        Args|contains: ['https://', 'sftp://', 'ftps://', 'scp://']
    condition: copy or remote_file or (upload and encrypted)
