title: Writes a web site's front page
description: >
    Wrote the index page in a web server's folder, outside the package manager.
author: Vivarium
level: low
tags: [attack.impact, attack.t1491.002]
falsepositives:
    - A deployment.
logsource: {product: linux, category: file_event}
detection:
    page:
        TargetFilename|re: '^/(var/www|srv/www|srv/http|usr/share/nginx)/([^/]+/){0,2}index\.(html?|php)$'
    package_manager:
        Image: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/update-alternatives]
    package_script:
        ParentCommandLine|contains: [/var/lib/dpkg/, /usr/bin/ucf]
    condition: page and not (package_manager or package_script)
