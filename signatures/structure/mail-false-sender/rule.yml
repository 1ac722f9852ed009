title: Shows several signs of a false sender
description: >
    Two weak signs meet. The sender uses another's name, and fails authentication, takes replies at a free mailbox or
    presses the reader in the subject or for a payment; or fails authentication, and does one of the last two.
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
        Disowned: true
    free_reply:
        ReplyToDiffers: true
        ReplyTo|re: '(?i)@(gmail|outlook|hotmail|yahoo|aol|proton|protonmail|gmx|yandex|mail)\.[a-z.]{2,7}$'
    pressure:
        Subject|re:
            - '(?i)(verify|confirm|validate|unlock|update|restore) your (account|identity|password|mailbox|payment|billing)'
            - '(?i)(account|mailbox|password|access|card) [a-z ]{0,20}(suspended|locked|limited|disabled|on hold|expir)'
            - '(?i)(unusual|suspicious) (sign-?in|log-?in|activity)|final (notice|warning)|wire transfer|bank details'
            - '(?i)urgent (payment|transfer|request)|(delivery|payment) (failed|declined)|(customs|redelivery) fee'
    payment:
        Lures: payment
    # A thread on a list fails the checks in good faith, and may be about anything.
    thread:
        Subject|re: '(?i)^((re|aw|sv): *)*\[[a-z0-9._-]+\]'
    gateway_tag:
        Subject|re: '(?i)^((re|aw|sv): *)*\[(ext|external|spam|urgent|important)\]'
    condition: >-
        (((claims and not relayed) or borrows)
        and (disowned or free_reply or pressure or payment))
        or (disowned and (free_reply or pressure or payment) and (gateway_tag or not thread))
