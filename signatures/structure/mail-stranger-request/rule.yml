title: Presses the reader about an account that is not the sender's
description: >
    A short mail from outside warns about the reader's mailbox, second factor or account. It speaks as a help desk or
    for a brand, or its link leads to a third party's site. A sender who registers a domain or steals an account passes
    every check of the headers.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.002]
falsepositives:
    - An outside help desk or mail provider.
    - A service whose sign-in page or click counter is under another domain.
logsource: {category: mail_request}
detection:
    short:
        Words|lte: 500
        FromReadersDomain: false
        Owner: [sender, other]
    credentials:
        Lures: credentials
    workplace:
        Lures: workplace
    threat:
        Lures: threat
    elsewhere:
        Owner: other
    invites:
        Invites: true
    personal:
        HasRecipient: true
    role:
        NameIsRole: true
        FromBrand: false
    brand:
        - LureClaims|re: '.'
        - HostHasName: true
    proven:
        Proven: true
    discussion:
        ViaList: true
    newsletter:
        Lures: newsletter
        Proven: true
    condition: >-
        short and (invites or personal) and (not discussion or (credentials and workplace and threat))
        and ((workplace and (credentials or threat or personal) and role) or (not newsletter and (
        (workplace and elsewhere and (credentials or threat or personal))
        or (credentials and threat and (brand or (elsewhere and (personal or role or not proven)))))))
