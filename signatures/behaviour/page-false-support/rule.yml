title: A page says that the computer is infected, and whom to call
description: >
    The page shows a false security alarm with a telephone number, at which the reader is talked into paying or into
    giving remote access.
author: Vivarium
level: medium
tags: [attack.initial-access, attack.t1566.004]
falsepositives:
    - A warning that quotes such a page.
logsource: {product: browser, category: page_content}
detection:
    alarm:
        Text|re: '(?i)(computer|pc|device|system|windows|mac) (has been|is|was|may be) (infected|blocked|locked|compromised|disabled)|(virus|trojan|spyware)[a-z ]{0,20} (detected|alert|found)'
    call:
        Text|re: '(?i)\b(call|contact|helpline|toll.free)\b[^0-9]{0,80}[0-9][0-9 ().-]{7}'
    article:
        Text|re: '(?i)phishing|scam'
    condition: alarm and call and not article
