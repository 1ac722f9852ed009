title: Downloads with a tool that is meant for something else
description: >
    Had the certificate tool, the transfer service or another part of Windows fetch a file, so that a trusted program
    makes the connection.
author: Vivarium
level: medium
tags: [attack.command-and-control, attack.t1105]
falsepositives:
    - An old script for machines that have no curl.
logsource: {product: windows, category: process_creation}
detection:
    address:
        Args|contains: ['http://', 'https://', 'ftp://']
    certutil:
        Program: certutil
        Args|contains: [urlcache, verifyctl]
    bits:
        Program: bitsadmin
        Args|re: '(?i)/(transfer|addfile)\s.*://\S+\s+\S'
    others:
        Program: [mpcmdrun, desktopimgdownldr]
        Args|contains: [DownloadFile, lockscreenurl]
    condition: address and (certutil or bits or others)
