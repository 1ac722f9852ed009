title: Asks the reader to sign in through a QR code
description: >
    The text is about the reader's account or second factor, and a QR code leads to a stranger's site. The reader opens
    it on a phone, out of the sight of the company's filters.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.002]
falsepositives:
    - An outside service that enrols its users' phones by mail.
logsource: {category: mail_request}
detection:
    code:
        InQrCode: true
        Owner: [sender, other]
    credentials:
        Lures: credentials
    workplace:
        Lures: workplace
    threat:
        Lures: threat
    scan:
        Lures: scan
    short:
        Words|lte: 600
    elsewhere:
        Owner: other
    personal:
        HasRecipient: true
    doubtful:
        - Disowned: true
        - NameClaims|re: '.'
        - SenderResembles|re: '.'
        - {NameHasReader: true, FromReadersDomain: false, Lures: workplace}
    speaks_for_others:
        - {NameIsRole: true, FromReadersDomain: false}
        - LureClaims|re: '.'
    proven:
        Proven: true
    colleague:
        FromReadersDomain: true
        Proven: true
    newsletter:
        Lures: newsletter
        Proven: true
    condition: >-
        code and ((personal and (scan or elsewhere)) or (scan and doubtful and elsewhere)
        or ((short or (scan and threat)) and (threat or not colleague) and (
        (workplace and (threat or doubtful or speaks_for_others or not proven or (elsewhere and not newsletter)))
        or (credentials and not newsletter and (threat or doubtful or speaks_for_others or (elsewhere and not proven))))))
