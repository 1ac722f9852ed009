title: Asks for credentials under a false name
description: >
    The text asks the reader to sign in or to confirm an account, a link or QR code leads to a stranger's site, and the sender
    fails authentication, uses another's name, or writes from outside as the reader's own domain.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.002, attack.t1684.001]
falsepositives:
    - A forwarded account notice whose signature broke on the way.
    - A contractor who runs a sign-in service for a brand or for you.
logsource: {category: mail_request}
detection:
    credentials:
        Lures: credentials
    workplace:
        Lures: workplace
    threat:
        Lures: threat
    link:
        Owner: [sender, other]
    elsewhere:
        Owner: other
    pointed_to:
        - Invites: true
        - HasRecipient: true
    disowned:
        Disowned: true
    # A list breaks its authors' signatures, and passes SPF under its own name.
    listed:
        ViaList: true
        Spf: pass
    false_name:
        - NameClaims|re: '.'
        - SenderResembles|re: '.'
        - NameHasOtherAddress: true
        - {NameHasReader: true, FromReadersDomain: false, NameIsRole: true}
        - {NameHasReader: true, FromReadersDomain: false, Lures: workplace}
    relayed:
        FromName|re: '(?i)(^|[ (])(via|on behalf of|through) '
        Proven: true
    from_outside:
        - {FromReadersDomain: true, Proven: false, ReturnPathDiffers: true, ViaList: false}
        - {FromReadersDomain: true, Proven: false, SentFromElsewhere: true, ViaList: false}
    brand_name:
        NameClaims|re: '.'
    errand:
        Lures: [errand, sign_in]
    personal:
        HasRecipient: true
    sign_in:
        - Lures: sign_in
        - Path|re: '(?i)(^|[^a-z])(log-?[io]n|sign-?in|verify|password|webmail|owa)([^a-z]|$)'
    colleague:
        FromReadersDomain: true
        Lures: errand
    newsletter:
        Lures: newsletter
    short:
        Words|lte: 300
    condition: >-
        link and pointed_to and (
        ((credentials or (workplace and threat)) and (
        (disowned and (elsewhere or workplace or threat) and (not (listed or newsletter) or (credentials and threat)))
        or (false_name and not relayed and (threat or workplace or not newsletter)) or (from_outside and elsewhere)))
        or (short and not (newsletter or listed) and (
        (disowned and elsewhere and (personal or sign_in or colleague)) or (brand_name and errand and not relayed))))
