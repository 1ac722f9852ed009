title: Has Office load code as it starts
description: >
    Wrote a template, an add-in or a registry value that Word, Excel or Outlook loads at each start.
author: Vivarium
level: medium
tags: [attack.persistence, attack.t1137]
falsepositives:
    - The installer of an add-in, or of a company's templates.
logsource: {product: windows, category: file_event}
detection:
    loaded:
        TargetFilename|contains: ['\Microsoft\Word\STARTUP\', '\Microsoft\Excel\XLSTART\']
    macros:
        TargetFilename|endswith: ['\Microsoft\Templates\Normal.dotm', '\Microsoft\Outlook\VbaProject.OTM']
    condition: loaded or macros
---
title: Has Office load code as it starts
logsource: {product: windows, category: registry_set}
detection:
    test:
        TargetObject|contains: '\Microsoft\Office test\Special\Perf'
    condition: test
