title: Shows several signs of a false sender
description: >
    Two weak signs meet. The sender uses another's name, and fails authentication, takes replies at a free mailbox or
    presses the reader in the subject; or fails authentication, and does one of the last two.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566]
falsepositives:
    - A contractor who sends account notices for a brand.
    - A forwarded account notice, or a small firm whose mail is set up badly.
logsource: {category: mail}
detection:
    claims:
        NameClaims|re: '.'
    relayed:
        FromName|re: '(?i)(^|[ (])(via|on behalf of|through) '
    borrows:
        Borrows|re: '.'
        FromDomain|re:
            - '(?i)-(log[io]n|signin|secure|security|verify|verification|accounts?|auth|billing|password|support|helpdesk|alerts?)(-[^.]*)?(\.com?)?\.[a-z]+$'
            - '(?i)(^|\.)(log[io]n|signin|secure|security|verify|verification|accounts?|auth|billing|password|support|helpdesk|alerts?)-[^.]+(\.com?)?\.[a-z]+$'
    disowned:
        Authentication: [dmarc=fail, compauth=fail]
    one_failed:
        Authentication: [spf=fail, spf=softfail, dkim=fail]
    # Forwarding breaks SPF and a list's footer breaks DKIM, but the other check then passes.
    one_passed:
        Authentication: [spf=pass, dkim=pass, dmarc=pass, arc=pass]
    free_reply:
        ReplyToDiffers: true
        ReplyTo|re: '(?i)@(gmail|outlook|hotmail|yahoo|aol|proton|protonmail|gmx|yandex|mail)\.[a-z.]{2,7}$'
    pressure:
        Subject|re:
            - '(?i)(verify|confirm|validate|unlock|update|restore) your (account|identity|password|mailbox|payment|billing)'
            - '(?i)(account|mailbox|password|access|card) [a-z ]{0,20}(suspended|locked|limited|disabled|on hold|expir)'
            - '(?i)(unusual|suspicious) (sign-?in|log-?in|activity)|final (notice|warning)|wire transfer|bank details'
            - '(?i)urgent (payment|transfer|request)|(delivery|payment) (failed|declined)|(customs|redelivery) fee'
    # A thread on a list fails the checks in good faith, and may be about anything.
    thread:
        Subject|re: '(?i)^((re|aw|sv): *)*\[[a-z0-9._-]+\]'
    gateway_tag:
        Subject|re: '(?i)^((re|aw|sv): *)*\[(ext|external|spam|urgent|important)\]'
    condition: >-
        (((claims and not relayed) or borrows)
        and (disowned or (one_failed and not one_passed) or free_reply or pressure))
        or ((disowned or (one_failed and not one_passed)) and (free_reply or pressure) and (gateway_tag or not thread))
