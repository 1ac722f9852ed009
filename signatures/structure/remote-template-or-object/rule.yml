title: Loads a template or an object from a remote host
description: >
    Opening the document fetches a template, a linked object or a frame from a web server or a share on another
    network. That can bring in code, or give away the reader's Windows credentials.
author: Vivarium
level: medium
tags: [attack.stealth, attack.t1221]
falsepositives:
    - A document that is linked to a company's web server under a public name.
logsource: {category: file_feature}
detection:
    link:
        Kind: [external_template, external_object]
    # A host without a dot is on the local network, unless it is an address written as one number.
    remote:
        Detail|re:
            - '(?i)^((mhtml:)?(https?|ftp)://|(file:[\\/]*)?[\\/]{2})([^\\/]*@)?[a-z0-9_%-]+\.[a-z0-9_%-]'
            - '(?i)^(mhtml:)?https?://([^\\/]*@)?(\[|([0-9]+|0x[0-9a-f]+)([:/]|$))'
    internal:
        Detail|re:
            - '(?i)^([a-z-]+:)*[\\/]{2,}(10\.[0-9]+|127\.[0-9]+|192\.168|172\.(1[6-9]|2[0-9]|3[01]))\.[0-9]+\.[0-9]+(:[0-9]+)?([\\/]|$)'
            - '(?i)^([a-z-]+:)*[\\/]{2,}[a-z0-9.-]+\.(local|lan|corp|internal|intranet|home\.arpa)(:[0-9]+)?([\\/]|$)'
    # Office records these in any document that is made from a shared template or has a pasted chart.
    office_cloud:
        Detail|re: '(?i)^https://([a-z0-9-]+\.sharepoint\.com|d\.docs\.live\.net)/'
    office_file_on_named_share:
        Detail|re: '(?i)^(file:[\\/]*)?[\\/]{2}[a-z0-9.-]+\.[a-z]+[\\/].*\.(dot[xm]?|docx|xls[xmb]?|pptx|vsdx?)(!.*)?$'
    condition: link and remote and not (internal or office_cloud or office_file_on_named_share)
