title: A page asks for a card's code or a wallet's phrase
description: >
    A page that came as a file has fields for a payment card's security code, or for the phrase that restores a wallet.
    Real ones are served by their site.
author: Vivarium
level: medium
tags: [attack.credential-access, attack.t1056.003]
falsepositives:
    - A saved copy of a checkout page.
    - An offline wallet tool.
logsource: {product: browser, category: page_content}
detection:
    field:
        Fields|re: '(?i)(cv[vc]2?|cc.?csc|card.?(code|pin)|security.?code|mnemonic|(seed|recovery|secret).?(phrase|words)|private.?key)[^ ]* \('
    any_field:
        Fields|re: '.'
    card:
        Text|re: '(?is)card ?number.*\b(cv[vc]2?|security code)\b'
    phrase:
        Text|re: '(?i)\b(enter|type|paste|confirm|import|provide) (in )?(your|the) [a-z0-9 -]{0,30}(seed|recovery|mnemonic) (phrase|words)'
    warning:
        Text|re: '(?i)\b(never|not|n.t) (enter|type|paste|provide) '
    served:
        Url|startswith: http
    condition: (field or (any_field and card) or (phrase and not warning)) and not served
