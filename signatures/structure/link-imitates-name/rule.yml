title: Links to a look-alike of a known domain
description: >
    A link's host reads like a brand's domain or the recipient's own, in other characters or, in a mail, with one slip.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1684.001]
falsepositives:
    - A warning that quotes a phishing link.
    - A mistyped link, or an unrelated company with nearly the same name.
logsource: {category: link}
detection:
    imitates:
        Imitates|re: '.'
    misspells:
        Misspells|re: '.'
        InMail: true
    # One slip turns these into ordinary words, such as "cloud" and "finance".
    near_a_word:
        Misspells: [appleid, binance, icloud, revolut]
    condition: imitates or (misspells and not near_a_word)
