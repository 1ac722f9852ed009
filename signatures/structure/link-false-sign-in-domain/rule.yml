title: Links to a domain that poses as another's sign-in site
description: >
    A link in a mail joins the name of a brand, or of the recipient's domain, to a word such as "login" in a foreign
    domain, or puts that name's whole domain in front of one.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1684.001]
falsepositives:
    - A company that keeps its support or sign-in under a second domain.
    - A proxy that puts the original host in front of its own.
logsource: {category: link}
detection:
    borrows:
        Borrows|re: '.'
        InMail: true
    sign_in_domain:
        Domain|re:
            - '(?i)-(log[io]n|signin|secure|security|verify|verification|accounts?|auth|billing|password|support|helpdesk|alerts?)(-[^.]*)?(\.com?)?\.[a-z]+$'
            - '(?i)(^|\.)(log[io]n|signin|secure|security|verify|verification|accounts?|auth|billing|password|support|helpdesk|alerts?)-[^.]+(\.com?)?\.[a-z]+$'
    domain_in_front:
        Host|re: '(?i)\.(com|net|org)([.-][a-z0-9-]{3,})(\.[a-z0-9-]+)+$'
    proxy:
        Domain: [mcas.ms, cas.ms, akamaized.net, edgekey.net, edgesuite.net, cloudflare.net, amazonaws.com, oclc.org]
    condition: borrows and (sign_in_domain or (domain_in_front and not proxy))
