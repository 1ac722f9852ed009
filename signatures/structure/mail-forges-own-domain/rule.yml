title: Comes from outside under one of your own domains
description: >
    The sender is in own_domains, but the mail fails authentication, or nothing proves it and both its server and its
    return path are a stranger's.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1684.002]
falsepositives:
    - A web form, a printer or a mailing service that your domain's records do not list.
logsource: {category: mail}
detection:
    own:
        FromOwnDomain: true
    disowned:
        Disowned: true
    unproven:
        Proven: false
        SentFromElsewhere: true
        ReturnPathDiffers: true
    listed:
        ViaList: true
        Spf: pass
    condition: own and (disowned or unproven) and not listed
