title: Comes from a look-alike of a known domain
description: >
    The sender's domain reads like a brand's or the recipient's own, in other characters or with one slip.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1684.001]
falsepositives:
    - An unrelated or a sister company with nearly the same name.
    - A mail with a mistyped recipient.
logsource: {category: mail}
detection:
    imitates:
        Imitates|re: '.'
    misspells:
        Misspells|re: '.'
    # One slip turns these into ordinary words, such as "cloud" and "finance".
    near_a_word:
        Misspells: [appleid, binance, icloud, revolut]
    condition: imitates or (misspells and not near_a_word)
