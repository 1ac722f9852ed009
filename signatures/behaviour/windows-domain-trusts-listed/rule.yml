title: Lists the domains that this one trusts
description: >
    Asked which other domains trust this one or are trusted by it, which shows where to go next.
author: Vivarium
level: medium
tags: [attack.discovery, attack.t1482]
falsepositives:
    - An audit of a domain.
logsource: {product: windows, category: process_creation}
detection:
    nltest:
        Program: nltest
        Args|contains: [domain_trusts, trusted_domains, all_trusts]
    directory:
        Program: [dsquery, adfind]
        Args|contains: [trustedDomain, trustdmp]
    condition: nltest or directory
---
title: Lists the domains that this one trusts
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|contains: [Get-ADTrust, Get-DomainTrust, GetAllTrustRelationships]
    decoded:
        DecodedCommand|contains: [Get-ADTrust, Get-DomainTrust, GetAllTrustRelationships]
    condition: shell and (typed or decoded)
