title: Installs a root certificate
description: >
    Added an authority to the system's or a browser's trust store, so that its holder can pass for any site.
author: Vivarium
level: low
tags: [attack.defense-impairment, attack.t1553.004]
falsepositives:
    - A script that installs a company's own authority.
logsource: {product: linux, category: file_event}
detection:
    anchor:
        TargetFilename: ['/usr/local/share/ca-certificates/?*', '/usr/share/ca-certificates/?*',
            '/etc/pki/ca-trust/source/?*', '/etc/pki/trust/anchors/?*', '/etc/ca-certificates/trust-source/?*',
            /etc/ssl/certs/ca-certificates.crt, /etc/pki/tls/certs/ca-bundle.crt]
    folder:
        Action: create_folder
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    updater:
        ParentCommandLine|contains: update-ca-
    condition: anchor and not (folder or package_manager or updater)
---
title: Installs a root certificate
logsource: {product: linux, category: process_creation}
detection:
    trust:
        Program: trust
        Args|re: '^anchor [^-]|^anchor --store'
    nss:
        Program: certutil
        Args|re: '-A .*-t .?[TP]?C'
    condition: trust or nss
