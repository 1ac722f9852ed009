title: Asks DNS for text, or asks it over HTTPS
description: >
    Looked up a TXT or NULL record, which can carry commands, or sent a DNS query past the resolver in a web request.
author: Vivarium
level: low
tags: [attack.command-and-control, attack.t1071.004]
falsepositives:
    - Checks of mail records, and clients of encrypted DNS.
logsource: {product: linux, category: dns_query}
detection:
    text:
        QueryType: [TXT, 'NULL']
    published:
        QueryName|contains: [_dmarc., _domainkey., _acme-challenge., _mta-sts.]
    condition: text and not published
---
title: Asks DNS for text, or asks it over HTTPS
logsource: {product: linux, category: http_request}
detection:
    address:
        Url|contains: [/dns-query, '/resolve?name=']
    typed:
        ContentType|startswith: application/dns-
    condition: address or typed
