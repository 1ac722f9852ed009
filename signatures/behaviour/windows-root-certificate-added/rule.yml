title: Installs a root certificate
description: >
    Added an authority that Windows trusts, whose holder can then pose as any site or publisher.
author: Vivarium
level: medium
tags: [attack.defense-impairment, attack.t1553.004]
falsepositives:
    - A company's setup script, a debugging proxy or a tool for local development.
logsource: {product: windows, category: process_creation}
detection:
    certutil:
        Program: certutil
        Args|re: '(?i)[-/]addstore\s+([-/]\w+\s+)*"?(Auth)?Root\b'
    condition: certutil
---
title: Installs a root certificate
logsource: {product: windows, category: registry_set}
detection:
    stored:
        TargetObject|re: '(?i)^HKCU\\.*\\SystemCertificates\\Root\\Certificates\\\w+\\Blob$'
    by_policy:
        TargetObject|re: '(?i)\\(Policies\\.*System|Enterprise)Certificates\\Root\\Certificates\\\w+\\Blob$'
    condition: stored or by_policy
---
title: Installs a root certificate
logsource: {product: windows, category: process_creation}
detection:
    shell:
        Program: [powershell, pwsh]
    typed:
        CommandLine|re: '(?i)Import-Certificate\b.*Cert:\\\w+\\Root\b'
    decoded:
        DecodedCommand|re: '(?i)Import-Certificate\b.*Cert:\\\w+\\Root\b'
    condition: shell and (typed or decoded)
