title: Asks for a password and sends it to a remote host
description: >
    A page that came as a file has a password form that posts to a web server. Real sign-in pages are served by their
    site.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1056.003]
falsepositives:
    - A saved copy of a sign-in page.
    - A secure-mail envelope that is opened with a password.
logsource: {category: file_feature}
detection:
    form:
        Kind: form
        Detail|re: '(?i)^password +(https?:)?//'
    own_machine:
        Detail|re: '(?i)^password +(https?:)?//(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?(/|$)'
    condition: form and not own_machine
