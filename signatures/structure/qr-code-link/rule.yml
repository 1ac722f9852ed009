title: Shows a link as a QR code
description: >
    A QR code holds a web address, which a reader opens on a phone and a mail filter may not see.
author: Vivarium
level: informational
tags: [attack.initial-access, attack.t1566.002]
falsepositives:
    - A ticket, an invoice or a poster.
logsource: {category: file_feature}
detection:
    link:
        Kind: qr_code
        Detail|re: '(?i)(https?://|^www\.)\S'
    condition: link
